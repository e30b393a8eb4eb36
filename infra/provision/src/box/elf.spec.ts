import { describe, expect, it } from '@jest/globals';
import { neededLibraries, relocate } from './elf.js';

/** A file header, three section headers (none, strings, dynamic), and the two contents. */
function elfWith(strings: string, dynamic: [tag: number, value: number][]): Buffer {
  const [stringsAt, dynamicAt] = [256, 512];
  const file = Buffer.alloc(1024);
  file.write('\x7fELF\x02\x01', 'latin1');
  file.writeUInt32LE(64, 0x28);
  file.writeUInt16LE(64, 0x3a);
  file.writeUInt16LE(3, 0x3c);
  const section = (at: number, type: number, offset: number, size: number, link: number) => {
    const fields = { 0x04: type, 0x18: offset, 0x20: size, 0x28: link };
    for (const [field, value] of Object.entries(fields)) {
      file.writeUInt32LE(value, at + Number(field));
    }
  };
  section(128, 3, stringsAt, strings.length, 0);
  section(192, 6, dynamicAt, dynamic.length * 16, 1);
  file.write(strings, stringsAt);
  dynamic.flat().forEach((word, index) => file.writeUInt32LE(word, dynamicAt + index * 8));
  return file;
}

describe('the libraries of an ELF file', () => {
  it('are those that it needs, not its own name', () => {
    const [needed, ownName] = [1, 14];
    const file = elfWith('\0libz.so\0libme.so\0libc.so\0', [
      [needed, 1],
      [ownName, 9],
      [needed, 18],
    ]);
    expect(neededLibraries(file)).toEqual(['libz.so', 'libc.so']);
  });

  it('cannot be read from another kind of file', () => {
    expect(() => neededLibraries(Buffer.from('#!/bin/sh'))).toThrow('ELF');
  });
});

describe('relocating a file', () => {
  it('changes every use of the path, and moves no byte', () => {
    const file = Buffer.from('a\0/root/env/ssl\0/root/env\0z');
    relocate(file, '/root/env', '/opt/n');
    expect(String(file)).toBe('a\0/opt/n////ssl\0/opt/n///\0z');
  });

  it('is refused if the new path is longer', () => {
    expect(() => relocate(Buffer.from('/a'), '/a', '/opt')).toThrow('does not fit');
  });
});
