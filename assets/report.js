// Each wipe's slider lies over its two pictures, unseen, and moves the line between them.
for (const slider of document.querySelectorAll(".wipe input")) {
  const move = () => slider.parentElement.style.setProperty("--wipe", `${slider.value / 10}%`);
  slider.addEventListener("input", move);
  move();
}
