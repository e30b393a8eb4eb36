"""Applies the operations in the first argument to /t. One that does not fit is passed over."""

import json
import os
import shutil
import subprocess
import sys

NAMES = ["a", "b", "c", "a.b", "new\nline", os.fsdecode(b"\xff\xfe"), "n" * 253]
MODES = [0o644, 0o600, 0o755, 0o2775, 0o4711, 0o1777, 0]
OWNERS = [(0, 0), (1000, 1000), (7, 0), (3000000, 3000001)]


def is_directory(path):
    return os.path.isdir(path) and not os.path.islink(path)


def is_file(path):
    return os.path.isfile(path) and not os.path.islink(path)


def pick(number, accept=lambda path: True):
    paths = [f"{top}/{name}" for top, dirs, files in os.walk("/t") for name in dirs + files]
    fitting = sorted(filter(accept, paths))
    if not fitting:
        raise FileNotFoundError
    return fitting[number % len(fitting)]


def remove(path):
    if is_directory(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def vacant(number):
    """A path with nothing at it, where there may have been something."""
    parent = "/t" if number % 5 == 0 else pick(number // 5, is_directory)
    path = f"{parent}/{NAMES[number % len(NAMES)]}"
    if len(path) > 2000:
        raise FileNotFoundError
    remove(path)
    return path


def write(path, number, mode="wb"):
    with open(path, mode) as file:
        file.write(str(number).encode() * (number % 4 * 300))


def rewrite_unnoticed(path):
    before = os.stat(path)
    with open(path, "r+b") as file:
        content = file.read()
        file.seek(0)
        file.write(bytes((byte + 1) % 256 for byte in content))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path, with_directory, number):
    remove(path)
    if with_directory:
        os.mkdir(path)
        path = f"{path}/{NAMES[number % 3]}"
    write(path, number)


def move(source, target):
    # Unlike os.rename, mv can also move a directory of the image.
    subprocess.run(["mv", "-T", source, target], stderr=subprocess.DEVNULL, check=False)


OPERATIONS = {
    "create": lambda x, y: write(vacant(x), y),
    "append": lambda x, y: write(pick(x, is_file), y, "ab"),
    "rewrite": lambda x, y: rewrite_unnoticed(pick(x, is_file)),
    "mkdir": lambda x, y: os.mkdir(vacant(x)),
    "remove": lambda x, y: remove(pick(x)),
    "remake": lambda x, y: replace(pick(x, is_directory), True, y),
    "toDirectory": lambda x, y: replace(pick(x), True, y),
    "toFile": lambda x, y: replace(pick(x), False, y),
    "move": lambda x, y: move(pick(x), vacant(y)),
    "moveDirectory": lambda x, y: move(pick(x, is_directory), vacant(y)),
    "link": lambda x, y: os.link(pick(x), vacant(y), follow_symlinks=False),
    "symlink": lambda x, y: os.symlink(["/etc/passwd", "../..", "x" * 200][y % 3], vacant(x)),
    "fifo": lambda x, y: os.mkfifo(vacant(x)),
    "chmod": lambda x, y: os.chmod(pick(x, lambda it: not os.path.islink(it)), MODES[y % 7]),
    "chown": lambda x, y: os.lchown(pick(x), *OWNERS[y % 4]),
    "setAttribute": lambda x, y: os.setxattr(
        pick(x), f"user.{y % 2}", b"\0\n\xff%d" % y, follow_symlinks=False
    ),
    "removeAttribute": lambda x, y: os.removexattr(
        pick(x, lambda it: os.listxattr(it, follow_symlinks=False)), f"user.{y % 2}"
    ),
}

for name, first, second in json.loads(sys.argv[1]):
    try:
        OPERATIONS[name](first, second)
    except OSError:
        pass
