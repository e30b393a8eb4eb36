import { describe, expect, it } from '@jest/globals';
import { schema as published } from '@octokit/graphql-schema';
import { buildSchema, getNamedType, isAbstractType, isCompositeType } from 'graphql';
import { INWARD, MUTATIONS, NAMING, OUTWARD } from './graphql-fields.js';
import { checkGraphqlCall } from './graphql-rule.js';
import { checkOwners } from './node-owners.js';

const scope = { origin: 'https://github.com', repos: ['team/app'] };
const check = (query, variables?) => checkGraphqlCall(scope, JSON.stringify({ query, variables }));
const inApp = (fields) => `{ repository(owner: "team", name: "app") { ${fields} } }`;

describe('a GraphQL call to GitHub', () => {
  it.each([
    inApp('pullRequests(first: 1) { nodes { title author { login } headRepository { name } } }'),
    `${inApp('...a parent { ...a }')} fragment a on Repository { id ...a }`,
    'query($o: String = "Team") { viewer { login } repository(owner: $o, name: "App") { id } }',
  ])('may be %s', (query) => {
    expect(check(query).nodeIds).toEqual([]);
  });

  it.each([
    ['{ repository(owner: "team", name: "other") { id } }'],
    ['query($n: String = "app") { repository(owner: "team", name: $n) { id } }', { n: 'other' }],
    ['{ repository(owner: "team", name: "app", name: "other") { id } }'],
    ['{ repository: search(query: "a", type: REPOSITORY) { repositoryCount } }'],
    ['{ ... on Query { viewer { repositories { totalCount } } } }'],
    ['{ organization(login: "team") { repository(name: "other") { id } } }'],
    [inApp('owner { repository(name: "other") { id } }')],
    [inApp('id: tempCloneToken')],
    [`${inApp('...a parent { ...a }')} fragment a on Repository { issues { totalCount } }`],
    [
      `${inApp('...a')} fragment a on Repository { tempCloneToken } fragment a on Repository { id }`,
    ],
    ['query A { viewer { login } } query B { viewer { email } }'],
    ['mutation { deleteRef(input: { refId: "a" }) { clientMutationId } }'],
    ['mutation { addComment(input: { subjectId: 1 }) { clientMutationId } }'],
    ['{ a '.repeat(10_000)],
  ])('is refused: %#', (query, variables = {}) => {
    expect(() => check(query, variables)).toThrow(
      expect.objectContaining({ code: 'github_refused' }),
    );
  });

  it('names the ids that GitHub has to vouch for', () => {
    const query =
      'mutation($i: CreatePullRequestInput!) { createPullRequest(input: $i) { clientMutationId } }';
    const i = {
      repositoryId: 'a',
      headRepositoryId: 'b',
      projectIds: ['c'],
      labelIds: ['d'],
      milestoneId: null,
    };

    expect(check(query, { i }).nodeIds).toEqual(['a', 'b', 'c']);
    expect(check('{ node(id: "e") { id } }').nodeIds).toEqual(['e']);
  });

  it.each([
    [null],
    [{}],
    [{ nameWithOwner: 'team/other' }],
    [{ repository: { nameWithOwner: 'team/other' } }],
  ])('is refused if GitHub says of an id: %j', (node) => {
    const nodes = [{ repository: { nameWithOwner: 'team/app' } }, node];
    expect(() => checkOwners(scope, ['a'], { data: { nodes: nodes.slice(0, 1) } })).not.toThrow();
    expect(() => checkOwners(scope, ['a', 'b'], { data: { nodes } })).toThrow('did not confirm');
  });
});

describe("GitHub's published schema", () => {
  const schema = buildSchema(published.idl, { assumeValid: true });
  const fieldsOf = (type) =>
    [type, ...(isAbstractType(type) ? schema.getPossibleTypes(type) : [])].flatMap((it) =>
      Object.values(it.getFields?.() ?? {}),
    );

  /** Each step along fields of those names from these types, as [field, type that it leads to]. */
  function walk(from, names) {
    const [types, steps] = [new Set(from), []];
    for (const type of types) {
      for (const field of fieldsOf(type).filter(({ name }) => names.has(name))) {
        const next = getNamedType(field.type);
        steps.push([`${type.name}.${field.name}`, next]);
        if (isCompositeType(next)) types.add(next);
      }
    }
    return { types: [...types], steps };
  }

  const mutations = [...MUTATIONS].map((name) => schema.getMutationType().getFields()[name]);
  const starts = [
    schema.getType('Repository'),
    schema.getType('RepositoryNode'),
    ...mutations.map(({ type }) => getNamedType(type)),
  ];
  const inside = walk(starts, INWARD);

  it('leads from a repository to no account, project or other repository by the inward fields', () => {
    const leaving = inside.steps.filter(([, type]) =>
      /^(Repository|User|Actor|Organization|Team|Enterprise|Project(V2)?|Gist|Node)$/.test(
        type.name,
      ),
    );

    expect(inside.steps.length).toBeGreaterThan(50);
    expect(leaving.map(([field]) => field)).toEqual([]);
  });

  it('gives no content by the naming fields', () => {
    const outside = walk(
      walk(inside.types, OUTWARD).types.filter((it) => !inside.types.includes(it)),
      NAMING,
    );

    expect(
      outside.types
        .map(({ name }) => name)
        .filter((name) => /^(Blob|Commit|Issue|PullRequest)$/.test(name)),
    ).toEqual([]);
  });
});
