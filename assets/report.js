// Each wipe's slider lies over its two pictures, unseen, and moves the line between them.
for (const slider of document.querySelectorAll(".wipe input")) {
  const move = () => slider.parentElement.style.setProperty("--wipe", `${slider.value / 10}%`);
  slider.addEventListener("input", move);
  move();
}

// Choosing a point of the plot, by mouse or by Tab, shows that set-up's section.
for (const point of document.querySelectorAll("g[data-point]")) {
  const choose = () => {
    for (const other of document.querySelectorAll("[data-point]")) {
      const isChosen = other.dataset.point === point.dataset.point;
      if (other.tagName === "g") other.setAttribute("aria-pressed", isChosen);
      else other.hidden = !isChosen;
    }
  };
  point.addEventListener("click", choose);
  point.addEventListener("focus", choose);
}
