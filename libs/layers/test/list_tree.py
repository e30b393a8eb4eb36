"""Prints all that a snapshot must keep of the tree under /t, as seen from inside a container."""

import hashlib
import json
import os
import stat


def describe(path, first_names):
    status = os.lstat(path)
    entry = {"mode": stat.filemode(status.st_mode), "owner": f"{status.st_uid}:{status.st_gid}"}
    if stat.S_ISREG(status.st_mode):
        with open(path, "rb") as file:
            entry["content"] = hashlib.file_digest(file, "sha1").hexdigest()
    elif stat.S_ISLNK(status.st_mode):
        entry["content"] = os.readlink(path)
    else:
        entry["content"] = str(status.st_rdev)
    entry["firstName"] = first_names.setdefault((status.st_dev, status.st_ino), path)
    entry["attributes"] = {
        name: os.getxattr(path, name, follow_symlinks=False).hex()
        for name in os.listxattr(path, follow_symlinks=False)
    }
    return entry


def walk(directory):
    for name in sorted(os.listdir(directory)):
        path = f"{directory}/{name}"
        yield path
        if stat.S_ISDIR(os.lstat(path).st_mode):
            yield from walk(path)


first_names = {}
print(json.dumps({path: describe(path, first_names) for path in walk("/t")}))
