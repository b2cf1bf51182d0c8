// A thread's table of atomic updates that have been put off. `src/cpu/atomics/` says which may be.
//
// Each slot stands for one cache line, and holds what has been combined for each of its elements.
// Floating-point sums cannot be combined without changing their rounding, so for those a slot
// stands for one address, and lists its addends. An update whose slot is taken is applied at once.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  SLOTS = 4096,
  LINE = 64,
  // How far apart the slots of one line are for different kinds of update.
  KIND_STEP = 197,
  // With this many conflicts for each slot in use, the table probably holds the wrong lines.
  CONFLICTS_PER_SLOT = 8,
  // A full list grows by this factor, up to this many bytes.
  GROWTH = 4,
  LONGEST_LIST = 4 << 10,
  LIST_BYTES = 256 << 10,
};

typedef struct Table Table;
typedef void Apply(Table *table, size_t slot);

typedef struct {
  char *start, *next, *end;
  char first[LINE - 3 * sizeof(char *)];
} List;

struct Table {
  // As `device_image::cpu_abi::UpdateCounts`.
  uint64_t updates, atomics;
  size_t used, conflicts, list_bytes;
  // 0 if the slot is free.
  uint64_t tags[SLOTS];
  struct {
    Apply *apply;
    size_t slot;
  } held[SLOTS];
  _Alignas(LINE) union {
    char line[LINE];
    List list;
  } slots[SLOTS];
  char lists[LIST_BYTES];
};

_Static_assert(offsetof(Table, held) <= 64 << 10, "`ZEROED_UPDATE_BYTES` covers the tags");
_Static_assert(sizeof(Table) <= 640 << 10, "`TABLE_BYTES` covers the table");

// `key` numbers a line or an element, and there are fewer kinds than `LINE`.
static size_t slot_of(uintptr_t key, unsigned kind) { return (key + kind * KIND_STEP) % SLOTS; }
static uint64_t tag_of(uintptr_t key, unsigned kind) { return key * LINE + LINE - 1 - kind; }
static uintptr_t key_in(const Table *table, size_t slot) { return table->tags[slot] / LINE; }

static bool holds(const Table *table, uintptr_t key, unsigned kind) {
  return table->tags[slot_of(key, kind)] == tag_of(key, kind);
}

__attribute__((noinline)) static void apply_all(Table *table) {
  for (size_t index = 0; index < table->used; ++index) {
    table->held[index].apply(table, table->held[index].slot);
    table->tags[table->held[index].slot] = 0;
  }
  table->used = table->conflicts = table->list_bytes = 0;
}

// Takes the slot of a key that the table does not hold, if it can. Either way costs about as much
// as an atomic operation.
static bool claim(Table *table, uintptr_t key, unsigned kind, Apply *apply) {
  const size_t slot = slot_of(key, kind);
  ++table->atomics;
  if (table->tags[slot] != 0) {
    if (++table->conflicts < CONFLICTS_PER_SLOT * table->used) {
      return false;
    }
    apply_all(table);
  }
  table->tags[slot] = tag_of(key, kind);
  table->held[table->used].apply = apply;
  table->held[table->used++].slot = slot;
  return true;
}

// Ends a call of the kernel, which made this many updates.
void olsycl_end_updates(Table *table, uint64_t updates, uint64_t units) {
  table->updates += updates;
  if (units == 0) {
    apply_all(table);
  }
}

static char *in_line(Table *table, uintptr_t address, unsigned kind) {
  return (char *)table->slots + (address + kind * KIND_STEP * LINE) % sizeof table->slots;
}

static char *in_lines(Table *table, uintptr_t address, size_t bytes, unsigned kind) {
  const uintptr_t last = (address + bytes - 1) / LINE;
  bool is_held = slot_of(address / LINE, kind) <= slot_of(last, kind) && holds(table, last, kind);
  for (size_t offset = 0; offset < bytes; offset += LINE) {
    is_held = is_held && holds(table, (address + offset) / LINE, kind);
  }
  return is_held ? in_line(table, address, kind) : NULL;
}

// For each kind of update, `olsycl_defer_` makes one. `olsycl_reserve_` gives the place for a
// vector of them, or null if they must be made one by one. The caller then combines the operands
// for neighbouring addresses into that place, or for a sum stores there the addends for one
// address.
#define COMBINED(kind, name, T, identity, combine, atomic)                                         \
  static void apply_##name(Table *table, size_t slot) {                                            \
    T *const to = (T *)(key_in(table, slot) * LINE);                                               \
    const T *const from = (const T *)table->slots[slot].line;                                      \
    _Pragma("nounroll") for (size_t index = 0; index < LINE / sizeof(T); ++index) {                \
      if (from[index] != (T)(identity) && !__builtin_isnan((double)from[index])) {                 \
        atomic(to + index, from[index], __ATOMIC_RELAXED);                                         \
        ++table->atomics;                                                                          \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
  __attribute__((noinline)) static void miss_##name(Table *table, T *address, T value) {           \
    if (!claim(table, (uintptr_t)address / LINE, kind, apply_##name)) {                            \
      atomic(address, value, __ATOMIC_RELAXED);                                                    \
      return;                                                                                      \
    }                                                                                              \
    T *const line = (T *)in_line(table, (uintptr_t)address / LINE * LINE, kind);                   \
    for (size_t index = 0; index < LINE / sizeof(T); ++index) {                                    \
      line[index] = (T)(identity);                                                                 \
    }                                                                                              \
    *(T *)in_line(table, (uintptr_t)address, kind) = value;                                        \
  }                                                                                                \
  void olsycl_defer_##name(Table *table, T *address, T value) {                                    \
    if (__builtin_expect(holds(table, (uintptr_t)address / LINE, kind), true)) {                   \
      T *const own = (T *)in_line(table, (uintptr_t)address, kind);                                \
      *own = combine(*own, value);                                                                 \
    } else {                                                                                       \
      miss_##name(table, address, value);                                                          \
    }                                                                                              \
  }                                                                                                \
  void *olsycl_reserve_##name(Table *table, T *address, size_t bytes) {                            \
    return in_lines(table, (uintptr_t)address, bytes, kind);                                       \
  }

#define ADD(a, b) ((a) + (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

#define INTEGERS(kind, N)                                                                          \
  COMBINED(kind, add##N, uint##N##_t, 0, ADD, __atomic_fetch_add)                                  \
  COMBINED(kind + 1, and##N, uint##N##_t, UINT##N##_MAX, AND, __atomic_fetch_and)                  \
  COMBINED(kind + 2, or##N, uint##N##_t, 0, OR, __atomic_fetch_or)                                 \
  COMBINED(kind + 3, xor##N, uint##N##_t, 0, XOR, __atomic_fetch_xor)                              \
  COMBINED(kind + 4, smin##N, int##N##_t, INT##N##_MAX, MIN, __atomic_fetch_min)                   \
  COMBINED(kind + 5, smax##N, int##N##_t, INT##N##_MIN, MAX, __atomic_fetch_max)                   \
  COMBINED(kind + 6, umin##N, uint##N##_t, UINT##N##_MAX, MIN, __atomic_fetch_min)                 \
  COMBINED(kind + 7, umax##N, uint##N##_t, 0, MAX, __atomic_fetch_max)

INTEGERS(0, 32)
INTEGERS(8, 64)
COMBINED(16, fmin32, float, __builtin_nanf(""), __builtin_fminf, __atomic_fetch_min)
COMBINED(17, fmax32, float, __builtin_nanf(""), __builtin_fmaxf, __atomic_fetch_max)
COMBINED(18, fmin64, double, __builtin_nan(""), __builtin_fmin, __atomic_fetch_min)
COMBINED(19, fmax64, double, __builtin_nan(""), __builtin_fmax, __atomic_fetch_max)

// The next `bytes` of an element's list, if it has one with room.
static char *append(Table *table, uintptr_t key, size_t bytes, unsigned kind) {
  List *const list = &table->slots[slot_of(key, kind)].list;
  if (!holds(table, key, kind) || list->end - list->next < (ptrdiff_t)bytes) {
    return NULL;
  }
  list->next += bytes;
  return list->next - bytes;
}

// Gives an element a list with room, if it can.
static bool make_room(Table *table, uintptr_t key, unsigned kind, Apply *apply) {
  List *const list = &table->slots[slot_of(key, kind)].list;
  if (holds(table, key, kind)) {
    apply(table, slot_of(key, kind));
    const size_t longer = GROWTH * (size_t)(list->end - list->start);
    if (longer <= LONGEST_LIST && table->list_bytes + longer <= LIST_BYTES) {
      list->start = table->lists + table->list_bytes;
      list->end = list->start + longer;
      table->list_bytes += longer;
    }
  } else if (claim(table, key, kind, apply)) {
    list->start = list->first;
    list->end = list->first + sizeof list->first;
  } else {
    return false;
  }
  list->next = list->start;
  return true;
}

// A run of addends is added in order, and stored if the element has not changed meanwhile. Runs
// shrink when that fails, so that a thread which updates the element often cannot starve this one.
#define LISTED(kind, name, T)                                                                      \
  __attribute__((noinline)) static void apply_##name(Table *table, size_t slot) {                  \
    T *const to = (T *)(key_in(table, slot) * sizeof(T));                                          \
    const T *from = (const T *)table->slots[slot].list.start;                                      \
    size_t left = (size_t)((const T *)table->slots[slot].list.next - from), run = left;            \
    T seen;                                                                                        \
    __atomic_load(to, &seen, __ATOMIC_RELAXED);                                                    \
    for (; left > 0; ++table->atomics) {                                                           \
      T sum = seen;                                                                                \
      _Pragma("nounroll") for (size_t index = 0; index < run; ++index) { sum += from[index]; }     \
      if (__atomic_compare_exchange(to, &seen, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) { \
        seen = sum, from += run, left -= run;                                                      \
        run = MIN(2 * run, left);                                                                  \
      } else {                                                                                     \
        run -= run / 2;                                                                            \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
  __attribute__((noinline)) static void miss_##name(Table *table, T *address, T value) {           \
    const uintptr_t key = (uintptr_t)address / sizeof(T);                                          \
    if (make_room(table, key, kind, apply_##name)) {                                               \
      List *const list = &table->slots[slot_of(key, kind)].list;                                   \
      *(T *)list->next = value;                                                                    \
      list->next += sizeof(T);                                                                     \
    } else {                                                                                       \
      __atomic_fetch_add(address, value, __ATOMIC_RELAXED);                                        \
    }                                                                                              \
  }                                                                                                \
  void *olsycl_reserve_##name(Table *table, T *address, size_t bytes) {                            \
    return append(table, (uintptr_t)address / sizeof(T), bytes, kind);                             \
  }                                                                                                \
  void olsycl_defer_##name(Table *table, T *address, T value) {                                    \
    T *const place = olsycl_reserve_##name(table, address, sizeof(T));                             \
    if (__builtin_expect(place != NULL, true)) {                                                   \
      *place = value;                                                                              \
    } else {                                                                                       \
      miss_##name(table, address, value);                                                          \
    }                                                                                              \
  }

LISTED(20, fadd32, float)
LISTED(21, fadd64, double)
