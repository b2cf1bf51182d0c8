/* Streams, each with a thread while it has work, and events. */
#include "code.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Never freed, since events and other streams go on referring to it. */
struct Stream {
  Object object;
  Operation *first, *last;
  uint64_t queued, done;
  /* While there is one, it takes the operations. */
  Graph *capture;
};

typedef struct {
  Object object;
  /* It is complete when `stream` has done `position` operations. */
  Stream *stream;
  uint64_t position;
  bool timed;
  double milliseconds;
} Event;

static uint64_t unfinished;

int check_stream(const Stream *stream) {
  return is_alive(STREAM, stream) ? stream->object.context->fault : INVALID_HANDLE;
}

Context *context_of(const Stream *stream) { return stream->object.context; }

Graph **capture_of(Stream *stream) { return &stream->capture; }

uint64_t position_of(const Stream *stream) { return stream->queued; }

Stream *stream_beside(const Stream *stream) {
  static Object *hidden;
  Stream *made = calloc(1, sizeof *made);
  made->object = (Object){hidden, stream->object.context};
  hidden = &made->object;
  return made;
}

static void *serve(void *argument) {
  Stream *stream = argument;
  lock();
  for (bool was_idle = true; stream->first; was_idle = false) {
    delay_stream(was_idle);
    Operation *operation = stream->first;
    if (stream->object.context->fault == SUCCESS)
      operation->run(operation, stream);
    stream->first = operation->next;
    free(operation->owned);
    free(operation);
    ++stream->done;
    --unfinished;
    announce_change();
  }
  unlock();
  return NULL;
}

void enqueue(Stream *stream, Operation operation) {
  if (stream->capture) {
    add_node(stream->capture, operation);
    return;
  }
  Operation *queued = malloc(sizeof *queued);
  *queued = operation;
  ++stream->queued;
  ++unfinished;
  if (stream->first) {
    stream->last = stream->last->next = queued;
    return;
  }
  stream->first = stream->last = queued;
  pthread_t thread;
  if (pthread_create(&thread, NULL, serve, stream) != 0)
    abort();
  pthread_detach(thread);
}

static void await_position(const Stream *stream, uint64_t position) {
  while (stream && stream->done < position)
    await_change();
}

void drain(const Stream *stream) {
  if (stream->capture)
    note("misuse: waiting for a stream that is capturing\n");
  await_position(stream, stream->queued);
}

void drain_all(void) {
  while (unfinished > 0)
    await_change();
}

#define ENTER_STREAM(stream)                                                                       \
  ENTER(true);                                                                                     \
  if (check_stream(stream) != SUCCESS)                                                             \
  return check_stream(stream)

#define ENTER_EVENT(event)                                                                         \
  ENTER(true);                                                                                     \
  if (!is_alive(EVENT, event))                                                                     \
  return INVALID_HANDLE

EXPORT cuStreamCreate(Stream **stream, unsigned flags) {
  ENTER(true);
  if (flags > 1)
    return INVALID_VALUE;
  *stream = create(STREAM, sizeof **stream);
  return SUCCESS;
}

EXPORT cuStreamDestroy(Stream *stream) {
  ENTER_STREAM(stream);
  forget(STREAM, stream);
  return SUCCESS;
}
ALIAS(cuStreamDestroy_v2, cuStreamDestroy);

EXPORT cuStreamGetCtx(const Stream *stream, Context **context) {
  ENTER(false);
  if (check_stream(stream) != SUCCESS)
    return check_stream(stream);
  *context = context_of(stream);
  return SUCCESS;
}

EXPORT cuStreamQuery(const Stream *stream) {
  ENTER_STREAM(stream);
  return stream->first ? NOT_READY : SUCCESS;
}

EXPORT cuStreamSynchronize(const Stream *stream) {
  ENTER_STREAM(stream);
  drain(stream);
  return stream->object.context->fault;
}

static void run_host_function(const Operation *call, Stream *stream) {
  (void)stream;
  unlock();
  call->callback(call->pointer);
  lock();
}

EXPORT cuLaunchHostFunc(Stream *stream, void (*function)(void *), void *data) {
  ENTER_STREAM(stream);
  enqueue(stream, (Operation){.run = run_host_function, .callback = function, .pointer = data});
  return SUCCESS;
}

EXPORT cuEventCreate(Event **event, unsigned flags) {
  enum { DISABLE_TIMING = 2 };
  ENTER(true);
  *event = create(EVENT, sizeof **event);
  (*event)->timed = !(flags & DISABLE_TIMING);
  return SUCCESS;
}

EXPORT cuEventDestroy(Event *event) {
  ENTER_EVENT(event);
  forget(EVENT, event);
  free(event);
  return SUCCESS;
}
ALIAS(cuEventDestroy_v2, cuEventDestroy);

static void stamp(Event *event) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  event->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The event may since have been destroyed or recorded again, so it is found by its position. */
static void run_record(const Operation *record, Stream *stream) {
  for (Object *object = objects[EVENT]; object; object = object->next)
    if (((Event *)object)->stream == stream && ((Event *)object)->position == record->count)
      stamp((Event *)object);
}

EXPORT cuEventRecord(Event *event, Stream *stream) {
  ENTER_STREAM(stream);
  if (!is_alive(EVENT, event) || event->object.context != stream->object.context)
    return INVALID_HANDLE;
  if (stream->first)
    enqueue(stream, (Operation){.run = run_record, .count = stream->queued + 1});
  stamp(event);
  event->stream = stream;
  event->position = stream->queued;
  return SUCCESS;
}

static bool is_complete(const Event *event) {
  return !event->stream || event->stream->done >= event->position;
}

EXPORT cuEventQuery(const Event *event) {
  ENTER_EVENT(event);
  return is_complete(event) ? event->object.context->fault : NOT_READY;
}

EXPORT cuEventSynchronize(const Event *event) {
  ENTER_EVENT(event);
  const Context *context = event->object.context;
  await_position(event->stream, event->position);
  return context->fault;
}

EXPORT cuEventElapsedTime(float *milliseconds, const Event *start, const Event *end) {
  ENTER_EVENT(start);
  if (!is_alive(EVENT, end) || !start->timed || !end->timed || !start->stream || !end->stream)
    return INVALID_HANDLE;
  *milliseconds = (float)(end->milliseconds - start->milliseconds);
  return is_complete(start) && is_complete(end) ? SUCCESS : NOT_READY;
}

static void run_wait(const Operation *wait, Stream *stream) {
  (void)stream;
  await_position(wait->source, wait->count);
}

void follow(Stream *stream, const Stream *other, uint64_t position) {
  if (other && other != stream && other->done < position)
    enqueue(stream, (Operation){.run = run_wait, .source = other, .count = position});
}

EXPORT cuStreamWaitEvent(Stream *stream, const Event *event, unsigned flags) {
  ENTER_STREAM(stream);
  if (!is_alive(EVENT, event))
    return INVALID_HANDLE;
  if (flags != 0)
    return INVALID_VALUE;
  follow(stream, event->stream, event->position);
  return SUCCESS;
}
