import { buildSchema, type ExecutionResult, graphql, type GraphQLSchema } from 'graphql';
import { z } from 'zod';

const LOGIN = 'tester';
const call = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
});

interface NewPullRequest {
  readonly repositoryId: string;
  readonly baseRefName: string;
  readonly headRefName: string;
  readonly title: string;
  readonly body?: string;
}

export interface PullRequest extends NewPullRequest {
  readonly id: string;
  readonly number: number;
  readonly comments: string[];
}

let published: Promise<GraphQLSchema> | undefined;

/** GitHub's own schema, so that a request is valid here only if it is valid there. */
export function publishedSchema(): Promise<GraphQLSchema> {
  return (published ??= import('@octokit/graphql-schema').then(({ schema }) =>
    buildSchema(schema.idl, { assumeValid: true }),
  ));
}

/** As much of GitHub's GraphQL API as opens a pull request and comments on it. */
export class GitHubGraph {
  readonly pullRequests: PullRequest[] = [];

  constructor(
    private readonly site: () => string,
    private readonly exists: (nameWithOwner: string) => boolean,
  ) {}

  static idOf(nameWithOwner: string): string {
    return `R_${Buffer.from(nameWithOwner).toString('base64url')}`;
  }

  async answer(body: unknown): Promise<ExecutionResult> {
    const { query: source, variables: variableValues } = call.parse(body);
    const rootValue = {
      viewer: { login: LOGIN },
      repository: ({ owner, name }: { owner: string; name: string }) =>
        this.node(GitHubGraph.idOf(`${owner}/${name}`)),
      nodes: ({ ids }: { ids: string[] }) => ids.map((id) => this.node(id)),
      createPullRequest: ({ input }: { input: NewPullRequest }) => {
        const number = this.pullRequests.length + 1;
        this.pullRequests.push({ ...input, id: `PR_${number}`, number, comments: [] });
        return { pullRequest: this.node(`PR_${number}`) };
      },
      addComment: ({ input }: { input: { subjectId: string; body: string } }) => {
        this.pullRequests.find(({ id }) => id === input.subjectId)?.comments.push(input.body);
        return { commentEdge: { node: { url: `${this.site()}/comment` } } };
      },
    };
    return graphql({ schema: await publishedSchema(), source, variableValues, rootValue });
  }

  private node(id: string): object | null {
    const pullRequest = this.pullRequests.find((it) => it.id === id);
    if (pullRequest) return this.presentPullRequest(pullRequest);
    return this.exists(nameOf(id)) ? this.presentRepository(id) : null;
  }

  private presentRepository(id: string): object {
    const [login, name] = nameOf(id).split('/');
    const own = (): PullRequest[] =>
      this.pullRequests.filter(({ repositoryId }) => repositoryId === id);
    return {
      __typename: 'Repository',
      id,
      name,
      nameWithOwner: nameOf(id),
      owner: { __typename: 'Organization', id: 'O_1', login },
      isPrivate: true,
      viewerPermission: 'WRITE',
      defaultBranchRef: { name: 'main' },
      hasIssuesEnabled: true,
      hasWikiEnabled: false,
      mergeCommitAllowed: true,
      rebaseMergeAllowed: true,
      squashMergeAllowed: true,
      pullRequest: ({ number }: { number: number }) => this.node(`PR_${number}`),
      pullRequests: ({ headRefName }: { headRefName?: string }) => {
        const found = own().filter((it) => it.headRefName === (headRefName ?? it.headRefName));
        const nodes = found.map((it) => this.presentPullRequest(it));
        return { nodes, totalCount: nodes.length, pageInfo: { hasNextPage: false } };
      },
    };
  }

  private presentPullRequest(pullRequest: PullRequest): object {
    const { repositoryId, number } = pullRequest;
    return {
      ...pullRequest,
      __typename: 'PullRequest',
      url: `${this.site()}/${nameOf(repositoryId)}/pull/${number}`,
      state: 'OPEN',
      isDraft: false,
      isCrossRepository: false,
      createdAt: new Date().toISOString(),
      repository: () => this.node(repositoryId),
    };
  }
}

function nameOf(repositoryId: string): string {
  return Buffer.from(repositoryId.slice('R_'.length), 'base64url').toString();
}
