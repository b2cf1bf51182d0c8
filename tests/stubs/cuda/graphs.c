/* Stream capture, and graphs. An executable graph shares the nodes of the graph that it is from. */
#include "stub.h"

#include <stdlib.h>
#include <string.h>

enum { ILLEGAL_STATE = 401 };

typedef struct Node Node;

typedef struct {
  Node **nodes;
  size_t count;
} NodeList;

struct Node {
  Node *next;
  Operation operation;
  NodeList after;
  /* Where the launch in progress has put it. */
  Stream *stream;
  uint64_t position;
};

/* Never freed, since launches may outlive it. */
struct Graph {
  Object object;
  Node *first, *last;
  /* During a capture, what the next node follows. */
  NodeList ends;
};

static NodeList list_of(Node *const *nodes, size_t count) {
  const size_t bytes = count * sizeof *nodes;
  return (NodeList){count ? (Node **)memcpy(malloc(bytes), (const void *)nodes, bytes) : NULL,
                    count};
}

void add_node(Graph *graph, Operation operation) {
  Node *node = malloc(sizeof *node);
  *node = (Node){.operation = operation, .after = graph->ends};
  node->operation.owned = NULL;
  *(graph->first ? &graph->last->next : &graph->first) = node;
  graph->last = node;
  graph->ends = list_of(&node, 1);
}

#define ENTER_GRAPH(graph)                                                                         \
  ENTER(true);                                                                                     \
  if (!is_alive(GRAPH, graph))                                                                     \
  return INVALID_VALUE

EXPORT cuStreamBeginCapture_v2(Stream *stream, unsigned mode) {
  ENTER(true);
  if (check_stream(stream) != SUCCESS || mode > 2)
    return INVALID_VALUE;
  if (*capture_of(stream))
    return ILLEGAL_STATE;
  *capture_of(stream) = create(GRAPH, sizeof(Graph));
  return SUCCESS;
}

EXPORT cuStreamGetCaptureInfo_v2(Stream *stream, unsigned *state, uint64_t *id, Graph **graph,
                                 Node ***nodes, size_t *count) {
  ENTER(true);
  if (check_stream(stream) != SUCCESS)
    return INVALID_VALUE;
  Graph *capture = *capture_of(stream);
  *state = capture != NULL;
  if (capture && id)
    *id = (uintptr_t)capture;
  if (capture && graph)
    *graph = capture;
  if (capture && nodes)
    *nodes = capture->ends.nodes;
  if (capture && count)
    *count = capture->ends.count;
  return SUCCESS;
}

EXPORT cuStreamUpdateCaptureDependencies(Stream *stream, Node **nodes, size_t count,
                                         unsigned flags) {
  enum { REPLACE = 1 };
  ENTER(true);
  if (check_stream(stream) != SUCCESS || flags != REPLACE)
    return INVALID_VALUE;
  Graph *capture = *capture_of(stream);
  if (!capture)
    return ILLEGAL_STATE;
  free((void *)capture->ends.nodes);
  capture->ends = list_of(nodes, count);
  return SUCCESS;
}

EXPORT cuStreamEndCapture(Stream *stream, Graph **graph) {
  ENTER(true);
  if (check_stream(stream) != SUCCESS)
    return INVALID_VALUE;
  *graph = *capture_of(stream);
  *capture_of(stream) = NULL;
  return *graph ? SUCCESS : ILLEGAL_STATE;
}

EXPORT cuGraphInstantiateWithFlags(Graph **executable, const Graph *graph, uint64_t flags) {
  ENTER_GRAPH(graph);
  if (flags != 0)
    return INVALID_VALUE;
  *executable = create(GRAPH, sizeof(Graph));
  (*executable)->first = graph->first;
  return SUCCESS;
}

EXPORT cuGraphLaunch(const Graph *graph, Stream *stream) {
  ENTER_GRAPH(graph);
  if (check_stream(stream) != SUCCESS)
    return check_stream(stream);
  /* Each branch runs on a stream of its own, so that a missing edge shows. */
  const uint64_t start = position_of(stream);
  for (Node *node = graph->first; node; node = node->next) {
    node->stream = node == graph->first ? stream : NULL;
    for (size_t i = 0; i < node->after.count; ++i)
      if (position_of(node->after.nodes[i]->stream) == node->after.nodes[i]->position)
        node->stream = node->after.nodes[i]->stream;
    if (!node->stream) {
      node->stream = stream_beside(stream);
      follow(node->stream, stream, start);
    }
    for (size_t i = 0; i < node->after.count; ++i)
      follow(node->stream, node->after.nodes[i]->stream, node->after.nodes[i]->position);
    enqueue(node->stream, node->operation);
    node->position = position_of(node->stream);
  }
  for (const Node *node = graph->first; node; node = node->next)
    follow(stream, node->stream, node->position);
  return SUCCESS;
}

#define DESTROY(name)                                                                              \
  EXPORT name(const Graph *graph) {                                                                \
    ENTER_GRAPH(graph);                                                                            \
    forget(GRAPH, graph);                                                                          \
    return SUCCESS;                                                                                \
  }
DESTROY(cuGraphDestroy)
DESTROY(cuGraphExecDestroy)
