import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { requiredSetting } from '@sessionboxer/testing';
import { type Box, Workshop } from '../testing/workshop.js';

describe('a snapshot', () => {
  const workshop = new Workshop(
    requiredSetting('DOCKER_HOST'),
    requiredSetting('SESSIONBOXER_BOX_IMAGE'),
  );
  beforeAll(() => workshop.open());
  afterAll(() => workshop.close());

  async function expectExactSnapshot(box: Box) {
    const snapshot = await box.snapshot();
    const restored = await workshop.restore(snapshot);
    expect(restored).toEqual(await box.tree());
    return { snapshot, restored };
  }

  it('keeps removed what was removed, replaced or renamed, also once layers are merged', async () => {
    const box = await workshop.box();
    await box.sh(`mkdir -p d/e folder moved/in; touch d/old d/e/old brief file folder/x moved/in/x
      touch base/mine`);
    const first = await box.snapshot();
    await box.sh(`rm -r d base brief file folder; mkdir -p d/e base/e file; touch base/new folder
      mv moved renamed; mv a renamed-base; chmod 600 b`);
    await box.snapshot();
    await box.sh('touch base/later');
    const { snapshot, restored } = await expectExactSnapshot(box);
    expect(Object.keys(restored).filter((path) => path.endsWith('old'))).toEqual([]);

    await workshop.layers.restack([snapshot.reference], first.keptLayers + 1);
    expect(await workshop.restore(snapshot)).toEqual(restored);
  });

  it('notices a file that is rewritten with the same size and its old mtime', async () => {
    const box = await workshop.box();
    await box.sh('echo one > file; touch -d 2020-01-01 file');
    await box.snapshot();
    await box.sh('echo two > file; touch -d 2020-01-01 file');
    await expectExactSnapshot(box);
  });

  it('keeps owners, modes, links, capabilities, ACLs, devices and odd names', async () => {
    const box = await workshop.box();
    await box.sh('mkdir early; echo shared > early/first; ln early/first second');
    await box.snapshot();
    await box.sh(`mv early late; echo x > tool; ln tool tool-too; mkdir group acl; touch acl/plain
      chown 3000000:7 group; chmod 2770 group; mknod device c 1 3; touch -d 1960-01-01 ancient
      ln -s nowhere dangling; ln -s /etc/passwd outside; ln -P outside outside-too; ln b b-too`);
    await box.python(`if True:
      import os, struct
      os.setxattr('tool', 'security.capability', struct.pack('<5I', 0x2000001, 1 << 13, 0, 0, 0))
      rules = [(1, 7, -1), (2, 5, 1000), (4, 5, -1), (16, 5, -1), (32, 0, -1)]
      acl = struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *rule) for rule in rules)
      os.setxattr('acl', 'system.posix_acl_default', acl)
      os.makedirs('p' * 150 + '/' + 'q' * 150)
      for name in [b'new\\nline', b'\\xff\\xfe', b'\\xff' * 255]: open(name, 'w').write('x')`);
    const { restored } = await expectExactSnapshot(box);
    expect(restored['/t/second']?.firstName).toBe('/t/late/first');
    expect(restored['/t/tool']?.attributes).toHaveProperty(['security.capability']);
  });

  it('leaves out a socket, a whiteout’s name and a huge sparse file, and says so', async () => {
    const box = await workshop.box();
    await box.sh('touch x grown');
    await box.snapshot();
    await box.sh(`mkfifo fifo; touch .wh.x; mkdir fresh; rm b; truncate -s 2G grown
      truncate -s 3M small-sparse`);
    await box.python(`import socket
for name in ['b', 'fresh/socket']: socket.socket(socket.AF_UNIX).bind(name)`);
    const snapshot = await box.snapshot();

    expect(snapshot.warnings).toEqual([
      expect.stringMatching(/^\/t\/\.wh\.x was left out/),
      expect.stringMatching(/^\/t\/b was left out.*socket/),
      expect.stringMatching(/^\/t\/fresh\/socket was left out/),
      expect.stringMatching(/^\/t\/grown was left out.*sparse/),
    ]);
    expect(snapshot.addedBytes).toBeLessThan(4_000_000);
    await box.sh('rm .wh.x b fresh/socket grown');
    expect(await workshop.restore(snapshot)).toEqual(await box.tree());
  });

  it('keeps a database whole that is written throughout', async () => {
    const box = await workshop.box();
    await box.startPython(`if True:
      import os, sqlite3, time
      database = sqlite3.connect('db')
      database.executescript('pragma journal_mode=wal; pragma synchronous=off; create table t(k primary key, v)')
      for n in range(10 ** 7):
        with database: database.execute('replace into t values (?, ?)', (n * 7919 % 500, os.urandom(3000)))
        if n == 500: open('/ready', 'w')
        time.sleep(0.0002)`);
    const snapshots = [await box.snapshot(), await box.snapshot()];
    await box.remove();
    const check = `import sqlite3
print(*sqlite3.connect('db').execute('select *, (select count(v) from t) from pragma_integrity_check').fetchone())`;
    for (const snapshot of snapshots) {
      expect(await workshop.inFork(snapshot, (fork) => fork.python(check))).toBe('ok 500\n');
    }
  });

  it('takes each write through a shared memory map, also the last before it is unmapped', async () => {
    const box = await workshop.box();
    await box.sh('mkfifo /orders /done; ln b other-name');
    await box.startPython(`if True:
      import mmap, os
      with open('b', 'r+b') as file: memory = mmap.mmap(file.fileno(), 1)
      os.unlink('b')
      open('/ready', 'w')
      for order in '123':
        memory[0] = ord(open('/orders').read())
        if order == '3': memory.close()
        open('/done', 'w').close()`);
    for (const digit of '123') {
      await box.sh(`printf ${digit} > /orders; cat /done`);
      const snapshot = await box.snapshot();
      expect(await workshop.inFork(snapshot, (fork) => fork.sh('head -c1 other-name'))).toBe(digit);
    }
  });

  it('is exact at one moment when a large change is copied while the box goes on', async () => {
    const box = await workshop.box();
    await box.snapshot();
    await box.sh('head -c 40M /dev/zero > bulk');
    await box.startPython(`if True:
      import os, time
      for n in range(10 ** 7):
        for name in ['a-count', 'z-count']:
          with open('/next', 'w') as file: file.write(str(n))
          os.rename('/next', name)
        if n == 0: open('/ready', 'w')
        time.sleep(0.001)`);
    const snapshot = await box.snapshot();
    await box.remove();
    const facts = 'echo $(( $(cat a-count) - $(cat z-count) )) $(wc -c < bulk)';
    expect(await workshop.inFork(snapshot, (fork) => fork.sh(facts))).toMatch(/^[01] 41943040\n$/);
  });

  it('fails on a path that no image can hold, and lets the box run', async () => {
    const box = await workshop.box();
    await box.snapshot();
    await box.python(`import os
for _ in range(25): os.mkdir('d' * 200); os.chdir('d' * 200)`);
    await expect(box.snapshot()).rejects.toThrow(/A path is longer than/);
    expect((await box.container.inspect()).State.Status).toBe('running');
  });
});
