import '@xyflow/react/dist/base.css';
import './family.css';
import { Graph, layout } from '@dagrejs/dagre';
import type { Session } from '@sessionboxer/sdk';
import { useQueries } from '@tanstack/react-query';
import { Background, Controls, type Edge, type Node, Position, ReactFlow } from '@xyflow/react';
import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client.js';
import { numbered, snapshotsOf, useList, useSessions, useSnapshots } from '../api/queries.js';
import { useIdInAddress } from '../sessions/session-context.js';
import { StatusDot } from '../sessions/status.js';
import { LinkButton } from '../ui/button.js';
import { TopBar } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { relativesOf, type Tie, tiesOf } from './family-graph.js';

const SIZES = { session: { width: 210, height: 58 }, snapshot: { width: 76, height: 28 } };
const TIE_WORDS = {
  snapshot: '',
  continue: 'continued',
  new: 'new chat',
  handoff: 'handoff',
  child: 'child',
};
/** Of the session in the address. Of others, only those that were forked are drawn. */
const OWN_SNAPSHOTS = 6;
const FIT = { maxZoom: 1, padding: '20px' } as const;

export function Family(): ReactNode {
  const [id, sessions] = [useIdInAddress(), useSessions()];
  const newest = useSnapshots(id)
    .data?.filter(({ state }) => state === 'ready')
    .slice(-OWN_SNAPSHOTS);
  // Only this list has the deleted sessions that tie living ones together.
  const forks = useList(['family', id], (page) =>
    api.GET('/v1/sessions/{id}/family', { params: { path: { id }, query: numbered(page) } }),
  );
  return (
    <>
      <TopBar title="Family tree">
        <LinkButton icon={ArrowLeft} to={`/sessions/${id}`}>
          Back to the chat
        </LinkButton>
      </TopBar>
      <Loaded query={forks}>
        {(known) => (
          <Loaded query={sessions}>
            {(all) => {
              const members = relativesOf(id, [
                ...known.filter(({ session }) => !session),
                ...all.toReversed(),
              ]);
              return <Picture currentId={id} sessions={all} ties={tiesOf(members, newest)} />;
            }}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}

function Picture({
  currentId,
  sessions,
  ties,
}: {
  currentId: string;
  sessions: Session[];
  ties: Tie[];
}): ReactNode {
  const origins = new Map(
    ties.filter(({ kind }) => kind === 'snapshot').map(({ from, to }) => [to, from]),
  );
  const living = [...new Set(origins.values())].filter((id) => sessions.some((it) => it.id === id));
  const snapshots = useQueries({ queries: living.map(snapshotsOf) }).flatMap(
    ({ data }) => data ?? [],
  );

  const labelFor = (id: string): ReactNode => {
    const [session, snapshot] = [
      sessions.find((it) => it.id === id),
      snapshots.find((it) => it.id === id),
    ];
    if (snapshot)
      return (
        <Link to={`/sessions/${snapshot.sessionId}/changes?snapshot=${id}`}>
          📷 #{snapshot.ordinal}
        </Link>
      );
    if (!session)
      return <span className="muted">{origins.has(id) ? '📷' : 'A deleted Session'}</span>;
    return (
      <Link to={`/sessions/${id}`} aria-current={id === currentId}>
        <span className="row">
          <StatusDot session={session} />
          <strong className="clipped">{session.title}</strong>
        </span>
        <small>
          {[TIE_WORDS[ties.find(({ to }) => to === id)?.kind ?? 'snapshot'], session.agent]
            .filter(Boolean)
            .join(' · ')}
        </small>
      </Link>
    );
  };
  const boxes = [...new Set([currentId, ...ties.flatMap(({ from, to }) => [from, to])])].map(
    (id) => {
      const kind = origins.has(id) ? 'snapshot' : 'session';
      return { id, className: `${kind}-node`, data: { label: labelFor(id) }, ...SIZES[kind] };
    },
  );
  const edges = ties.map(({ from, to, kind }): Edge => ({
    id: to,
    source: from,
    target: to,

    className: `${kind}-tie`,
    ariaLabel: kind,
  }));

  return (
    <div className="family">
      {ties.length === 0 && (
        <p className="muted">This Session has no snapshots, forks or children yet.</p>
      )}
      <ReactFlow
        key={boxes.length}
        nodes={placed(boxes, ties)}
        edges={edges}
        fitView
        fitViewOptions={FIT}
        minZoom={0.2}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
      >
        <Background />
        <Controls showInteractive={false} fitViewOptions={FIT} />
      </ReactFlow>
    </div>
  );
}

function placed(
  boxes: (Omit<Node, 'position'> & { width: number; height: number })[],
  ties: Tie[],
): Node[] {
  const graph = new Graph().setGraph({ rankdir: 'TB', ranksep: 44, nodesep: 28 });
  const centres = boxes.map(({ width, height }) => ({ width, height, x: 0, y: 0 }));
  boxes.forEach(({ id }, index) => graph.setNode(id, centres[index]));
  for (const { from, to } of ties) graph.setEdge(from, to, {});
  // The usual reordering would shuffle a session's snapshots.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return boxes.map((box, index) => {
    const { x = 0, y = 0 } = centres[index] ?? {};
    const position = { x: x - box.width / 2, y: y - box.height / 2 };
    // A node that cannot be selected would otherwise let clicks through to the canvas.
    return {
      ...box,
      position,
      sourcePosition: Position.Bottom,
      targetPosition: Position.Top,
      style: { pointerEvents: 'all' },
    };
  });
}
