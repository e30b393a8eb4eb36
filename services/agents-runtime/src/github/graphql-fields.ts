// Fields of GitHub's GraphQL schema, by name. A test walks the published schema along them.

function names(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** From a repository, these lead only to things of that repository, whose scalars may be read. */
export const INWARD = names(`
  nodes edges node pageInfo
  pullRequest pullRequests issue issues issueOrPullRequest pullRequestTemplates issueTemplates
  comments commentEdge reviews latestReviews latestOpinionatedReviews pullRequestReview
  reviewRequests reviewThreads reactionGroups files autoMergeRequest
  labels label milestone milestones releases release latestRelease
  defaultBranchRef baseRef ref refs target branchProtectionRule
  commits commit authors mergeCommit potentialMergeCommit
  statusCheckRollup contexts checkSuite workflowRun workflow
  licenseInfo primaryLanguage languages
`);

/** These may lead to a person, a project or another repository, of which only `NAMING` is read. */
export const OUTWARD = names(`
  viewer user users organization team owner author editor mergedBy enabledBy assignees
  assignableUsers requestedReviewer repository parent forks headRepository headRepositoryOwner
  projectCards projectItems
`);

export const NAMING = names(`
  __typename id databaseId name login slug nameWithOwner url totalCount
  nodes pageInfo hasNextPage endCursor owner organization team project column
  viewerPermission isPrivate defaultBranchRef description hasIssuesEnabled hasWikiEnabled
`);

/** A scalar that is a credential. */
export const WITHHELD = names('tempCloneToken');

export const MUTATIONS = names(`
  createPullRequest updatePullRequest closePullRequest reopenPullRequest mergePullRequest
  markPullRequestReadyForReview convertPullRequestToDraft requestReviews addPullRequestReview
  enablePullRequestAutoMerge disablePullRequestAutoMerge
  createIssue updateIssue closeIssue reopenIssue addComment updateIssueComment
  addLabelsToLabelable removeLabelsFromLabelable
`);

/** Lists of ids in a mutation's input that name people or labels, and change nothing of them. */
export const HARMLESS_ID_LISTS = names('assigneeIds labelIds userIds teamIds');
