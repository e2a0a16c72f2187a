"""Runs the tools with which users install and build."""

import os
import subprocess

JOBS = os.environ.get("JOBS", "2")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(folder, target, *options):
    """Builds a program of the CMake project in `folder`, and returns its path."""
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    run("ninja", "-C", folder / "build", "-j", JOBS, target)
    return folder / "build" / target
