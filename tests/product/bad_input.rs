//! Each fault gets one clear message and the right exit status.

use std::process::Stdio;

use ash::vk;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Buffer, Device, commands};

use crate::support::{Folder, refused};

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("--model velvet", "blinn-phong"),
        ("--stage tile", "deferred"),
        ("--mesh teapot", "sphere"),
        ("--light 0,0,0", "direction"),
        ("--scale 1,0,1", "--scale"),
        ("--camera 0,0,0", "--camera"),
        ("--fov 180", "--fov"),
        ("--shininess nan", "finite"),
        ("--shininess -1", "negative"),
        ("--rotate 1,inf,0", "finite"),
        ("--albedo 1,2", "#rrggbb"),
        ("--size 16385x10", "16,384"),
        ("--size 16384x16384", "whole picture"),
        ("--size 0x10", "--size"),
        ("--triangles 99999999999", "32 million"),
        ("--subdivide 40", "32 million"),
        ("--mesh a.obj --triangles 5", "--subdivide"),
        ("--msaa 4 --stage deferred", "deferred"),
        ("--layers 0", "--layers"),
    ] {
        folder.refuses(&format!("render -o out.png {flags}"), 2, cause);
    }
    folder.refuses("render -o out.gif", 2, ".png");
    folder.refuses("bench --time 0", 2, "--time");
    folder.refuses("sweep --over lights --values 33", 2, "32");
    folder.refuses("advise --model phong,ggx", 2, "one model");
    folder.refuses("--lesson 99", 2, "lambert");
    folder.refuses("--mesh knot render -o out.png", 2, "after the command");
}

#[test]
fn work_that_is_too_large_as_a_whole_is_refused_before_it_starts() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("diff --size 16384x16384", "6 GiB"),
        ("advise --size 16384x16384", "6 GiB"),
        ("bench --size 16384x16384 --msaa 4", "6 GiB"),
        (
            "render -o out.png --model all --stage vertex,pixel,deferred --size 5000x2600 --layers 2",
            "6 GiB",
        ),
        ("compare --triangles 30M --vs '--triangles 29M' --vs '--triangles 28M'", "64 million"),
    ] {
        folder.refuses(arguments, 2, cause);
    }
}

#[test]
fn other_failures_exit_with_1_and_spare_the_old_file() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    folder.write("broken.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
    folder.write("broken.png", "not an image");
    for (flags, cause) in [
        ("--mesh missing.obj", "missing.obj"),
        ("--mesh broken.obj", "line 4"),
        ("--texture broken.png", "broken.png"),
        ("--ramp missing.png", "missing.png"),
        ("--model missing.glsl", "missing.glsl"),
        ("--device nonesuch", "nonesuch"),
    ] {
        folder.refuses(&format!("render -o out.png {flags}"), 1, cause);
    }
    assert_eq!(folder.read("out.png"), "precious");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
    // The output is checked before the mesh is even read.
    folder.refuses(
        "render -o nowhere/out.png --mesh broken.obj",
        1,
        "cannot write nowhere/out.png",
    );
    folder.refuses("bench --json .", 1, "folder");
}

#[test]
fn a_missing_driver_or_layer_names_the_way_out() {
    let folder = Folder::new();
    let mut no_driver = folder.command("devices");
    no_driver.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json");
    refused(no_driver, 1, "mesa-vulkan-drivers");
    let mut no_layer = folder.command("devices");
    no_layer.env("VK_LAYER_PATH", folder.path(""));
    refused(no_layer, 1, "validation layer is not installed");
    folder.write("libvulkan.so.1", "not a library");
    let mut no_loader = folder.command("devices");
    no_loader.env("LD_LIBRARY_PATH", folder.path(""));
    refused(no_loader, 1, "no Vulkan loader");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        Folder::new().command("devices").stdout(Stdio::from(writer)).status().unwrap().success()
    );
}

#[test]
fn validation_catches_a_missing_barrier() {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log)).unwrap();
    let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
    let [a, b, c] =
        ["a", "b", "c"].map(|name| Buffer::upload(&device, name, usage, &[1_u32; 4]).unwrap());
    assert_eq!(log.count(), 0);
    commands::run(&device, |cmd| {
        for (from, to) in [(&a, &b), (&b, &c)] {
            // SAFETY: the race is only over the contents of buffers that nothing reads.
            unsafe {
                device.raw.cmd_copy_buffer(
                    cmd.raw(),
                    from.raw(),
                    to.raw(),
                    &[vk::BufferCopy::default().size(16)],
                )
            };
        }
    })
    .unwrap();
    assert!(log.count() > 0);
}

#[test]
fn no_color_is_obeyed() {
    let coloured = |no_color: &str| {
        let mut command = Folder::new().command("--help");
        command.current_dir(".").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(coloured("") && !coloured("1"));
}
