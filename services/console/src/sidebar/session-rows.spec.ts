import { describe, expect, it } from '@jest/globals';
import { rowsOf } from './session-rows.js';

const session = (title, parent?) => ({
  id: title,
  title,
  agent: 'shell',
  repos: [],
  createdBy: { sessionId: parent },
});
const all = [
  session('Tests b', 'Tests a'),
  session('Orphan', 'deleted'),
  session('Tests a', 'Root'),
  session('Root'),
];
const outline = (search) =>
  rowsOf(all, search).map(({ session, depth }) => `${depth} ${session.title}`);

describe("the sidebar's rows", () => {
  it('put each child under its parent, and one whose parent is gone at the top', () => {
    expect(outline('')).toEqual(['0 Orphan', '0 Root', '1 Tests a', '2 Tests b']);
  });

  it('show a child that is found although its parent is not', () => {
    expect(outline(' SHELL tests ')).toEqual(['0 Tests a', '1 Tests b']);
  });
});
