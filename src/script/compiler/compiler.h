/* The inside of the compiler.
 *
 * It executes bytecode over symbolic values. A condition that is the same for all particles is
 * decided on the spot, under a guard; any other splits the path in two, each with a mask of its
 * lanes, and paths that meet again are merged with selects. Calls are inlined. Short loops are
 * unrolled, and the others rolled: they stay loops in the kernel.
 *
 * What a kernel cannot do is handled in one of two ways. A trap sends only the lanes that get
 * there to the interpreter, and suits errors and rare cases. A refusal gives up the whole
 * function, and suits side effects, whose order matters. */
#pragma once

#include "script/compiler/bytecode.h"
#include "script/compiler/compile.h"
#include "script/runtime/handle.h"

/* On the Lua stack while compiling. */
enum { STACK_ANCHORS = 1, STACK_OBJECTS, STACK_SAMPLED, STACK_FUNCTION };

typedef struct Object Object;
typedef struct Lookup Lookup;

/* The objects that a value may be. */
typedef struct {
    size_t count;
    Object **items;
    Lookup *lookups; /* tables already made from their entries */
} ObjectSet;

/* One Lua value for each lane. The masks say which kind it is; where none is set it is false.
 * Nearly always they are constants and cost nothing. All zeros is false. */
typedef struct {
    Node is_nil, is_true, is_number, is_object;
    Node number;
    Node is_integer; /* these two count only where it is a number */
    double bound;    /* on its size, if it is an integer */
    ObjectSet *objects;
    Node which;    /* an index into the set */
    bool is_unset; /* a register that holds nothing of use */
} Value;

/* The variable behind an upvalue of a closure that the compiled code makes itself. */
typedef struct Variable {
    Object *owner; /* a real closure, whose upvalue number `index` it is... */
    size_t index;  /* ...or else its place on the stack */
    bool closed;
    struct Variable *next_open;
} Variable;

typedef struct Entry {
    Object *key;
    size_t cell;
    struct Entry *next;
} Entry;

typedef enum {
    OBJECT_REAL,    /* an anchored Lua value */
    OBJECT_SUBJECT, /* a particle that the rule is called with */
    OBJECT_CLOSURE, /* made by the compiled code */
    OBJECT_TABLE,   /* likewise */
    OBJECT_BUILTIN, /* one that has no Lua value */
} ObjectKind;

typedef struct Compiler Compiler;

/* The arguments of a builtin, which overwrites them with at most BUILTIN_RESULTS results. */
enum { BUILTIN_RESULTS = 16 };
typedef struct {
    Value *values;
    int count;
    Op op; /* from its table entry */
    const Object *callee;
} Arguments;

typedef struct {
    const char *name;
    int (*compile)(Compiler *c, Arguments arguments); /* returns the number of results */
    Op op;
} Builtin;

/* What a function that `pairs` returns goes through. */
typedef struct {
    Object *table, *keys;
    size_t cell; /* how many keys it has given */
} Iteration;

struct Object {
    ObjectKind kind;
    int type; /* as lua_type gives it */
    int serial;
    int anchor;
    const char *name; /* by which it was first reached, for messages */
    const char *text; /* of a string */
    Handle handle;    /* of a particle */
    InputSource subject;
    const Proto *proto;
    Variable **variables;
    Entry *entries;
    /* Of a new table: the cell of its metatable, which is unset on paths that did not make it. */
    size_t metatable;
    bool is_copy;         /* a loop carries it twice, so it may be neither changed nor told apart */
    size_t found_by;      /* the sample that first gave it, counted from 1; or 0 */
    const Lookup *lookup; /* the latest that lists it, and where */
    size_t place_in_lookup;
    const Builtin *builtin;
    Iteration *iteration;
    Object *self;
    ObjectSet alone;
};

/* Cells are the variables that are not registers: the first two, fields of the particle, and
 * entries of tables that the compiled code makes. */
enum { CELL_RANDOM_CALLS, CELL_KILLED };

typedef struct {
    Value initial;
    const Object *owner; /* its table or iterator, or NULL */
} Cell;

typedef struct Path {
    Node mask;      /* IR_FALSE once all its lanes have trapped */
    bool is_doomed; /* they have, but it is followed to find side effects */
    ARRAY(Value) stack;
    ARRAY(Value) cells; /* those beyond the count are as they started */
    struct Path *next_made, *next_spare;
} Path;

typedef struct Frame {
    Object *function;
    const Proto *proto;
    size_t base; /* of its registers; the function lies just below */
    size_t top;  /* after an instruction that leaves an open number of values */
    int pc;
    Value *extras; /* the values of ... */
    size_t extra_count;
    Variable *open_variables;
    struct Frame *caller;
    int depth;
} Frame;

typedef struct {
    ScalarGrid *grid;
    size_t cells[DEPOSIT_PARTS];
} CompiledDeposit;

struct Compiler {
    lua_State *L;
    Rule *rule;
    const Group *group;
    Compiled *result;
    Ir ir;
    Arena arena;

    Path *path;
    Frame *frame;
    Path *made_paths, *spare_paths;
    ARRAY(Cell) cells;
    size_t field_cells[FIELD_STORED_LIMIT]; /* 0 for fields that are never written */
    CompiledDeposit deposits[RULE_MAX_DEPOSITS];
    size_t deposit_count;
    ARRAY(Node) input_nodes;
    Object *metatable_key; /* under which a table's metatable is read, as if it were an entry */
    Object *unknown_text;  /* stands for every string that is not known while compiling */
    Node narrowed;         /* the lanes that `narrow` has left of the present path */
    int chain_length;      /* of the __index or __call metamethods being followed */
    int object_count;
    long instructions;
    bool may_roll, has_rolled;
    int rolling;       /* how many rolled loops the present instruction is in */
    bool is_exhausted; /* the refusal is only for length */

    Node trap;
    char last_trap[REASON_LENGTH]; /* why a whole path last trapped */
};

/* context.c */
/* Writes a reason, with the innermost line that the user wrote. */
void describe(const Compiler *c, char *text, const char *why);
_Noreturn void refuse(Compiler *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Traps the lanes of the present path for which the condition holds. */
void trap(Compiler *c, Node condition, const char *why);
/* The same where it need be no error, so that the interpreter may run code that was not followed.
 */
void trap_to_go_on(Compiler *c, Node condition, const char *why);
/* Traps all its lanes at something that is no error, and so may lead on to a side effect. */
void doom(Compiler *c, const char *why);
void need_memory(Compiler *c, bool has_memory);
void *allocate(Compiler *c, size_t count, size_t size);
Node input(Compiler *c, InputSource source, int index);
Object *object_new(Compiler *c, ObjectKind kind, int type);
/* Pops a Lua value, which may also be a number that serves as a key. */
Object *object_intern(Compiler *c);
/* The same for what the latest sample has found, which a later step may replace with its like. */
Object *object_intern_sampled(Compiler *c);
/* Forbids that, because the code depends on which object it is. */
void object_fix(Compiler *c, const Object *object);

static inline Node constant(Compiler *c, double value)
{
    return ir_constant(&c->ir, value);
}

static inline Node op1(Compiler *c, Op op, Node a)
{
    return ir_op1(&c->ir, op, a);
}

static inline Node op2(Compiler *c, Op op, Node a, Node b)
{
    return ir_op2(&c->ir, op, a, b);
}

static inline Node both(Compiler *c, Node a, Node b)
{
    return ir_and(&c->ir, a, b);
}

static inline Node either(Compiler *c, Node a, Node b)
{
    return ir_or(&c->ir, a, b);
}

static inline Node unless(Compiler *c, Node a)
{
    return ir_not(&c->ir, a);
}

static inline Node choose(Compiler *c, Node mask, Node yes, Node no)
{
    return ir_select(&c->ir, mask, yes, no);
}

/* value.c */
Value value_nil(void);
Value value_boolean(Node truth);
Value value_float(Node number);
Value value_integer(Node number, double bound);
Value value_whole(Compiler *c, lua_Integer integer);
Value value_object(Object *object);
Value value_text(Compiler *c, const char *text, size_t length);
Value value_string(Compiler *c, const char *string);
Value value_select(Compiler *c, Node mask, Value yes, Value no);
/* For use only in the lanes where it is not nil. */
Value value_without_nil(Compiler *c, Value value);
Node value_truth(Compiler *c, Value value);
/* As rawequal. */
Node value_equal(Compiler *c, Value a, Value b);
/* The lanes in which it is an object of this Lua type. */
Node value_has_type(Compiler *c, Value value, int type);
bool set_is_real(const ObjectSet *set);
/* The same value, with a set that is `set` or else begins with it. `which` serves where it has no
 * object. */
Value value_among(Compiler *c, Value value, ObjectSet *set, Node which);
/* The lanes in which the value is member `i` of its set. */
Node value_is_member(Compiler *c, Value value, size_t i);
/* A number for each object that tells it from all others; for a particle, its id. */
Node value_identity(Compiler *c, Value value);
/* Picks from constants by a per-lane index. */
Node gather_constants(Compiler *c, const double *constants, size_t count, Node index);

/* path.c */
Path *path_new(Compiler *c);
Path *path_fork(Compiler *c, Node mask);
/* Either may be NULL or dead. Uses both up. */
Path *path_merge(Compiler *c, Path *a, Path *b);
/* Takes what a fork of the present path holds in these lanes, and uses the fork up. */
void path_absorb(Compiler *c, Path *fork, Node lanes);
/* Until `widen`, only these lanes of the present path trap, or feel the effects of a metamethod.
 * False if there are none. */
typedef struct {
    Node mask, narrowed;
} Width;
bool narrow(Compiler *c, Node lanes, Width *before);
void widen(Compiler *c, Width before);
void path_resize(Compiler *c, size_t count, Value filler);
void paths_free(Compiler *c);
size_t cell_new(Compiler *c, Value initial, const Object *owner);
Value cell_on(const Compiler *c, const Path *path, size_t cell);
Value cell_get(const Compiler *c, size_t cell);
void cell_set(Compiler *c, size_t cell, Value value);

/* arithmetic.c: `opcode` is one of BC_ADD to BC_SHR */
Node need_number(Compiler *c, Value value);
Value need_integer(Compiler *c, Value value);
Node is_whole(Compiler *c, Value value);
/* Where it is an integer: traps if it is too large, and gives zero its one sign. */
Value settle_integer(Compiler *c, Value value);
Value arithmetic(Compiler *c, Opcode opcode, Value a, Value b);
Value negate(Compiler *c, Value a);

/* outside.c */
Value read_sample(Compiler *c, Sample sample);
/* False, where read_sample refuses, if one of the scene's metamethods is in the way. */
bool try_sample(Compiler *c, Sample sample, Value *value);
/* From sets of real objects: by one key, and by a number that differs between lanes. The kind is
 * SAMPLE_KEY, SAMPLE_RAW_KEY or SAMPLE_METATABLE. */
Value look_up_key(Compiler *c, SampleKind kind, Value holder, Object *key);
Value look_up_number(Compiler *c, Value holder, Value key);

/* access.c */
/* It exists on the paths that set its metatable's cell. */
Object *table_new(Compiler *c);
Entry *table_find(const Object *table, const Object *key);
/* Of an entry of a new table, which is made if need be. */
size_t table_cell(Compiler *c, Object *table, Object *key);
/* The one object that the key is in all lanes, or NULL. */
Object *fixed_key(Compiler *c, Value key);
/* These two ignore metamethods. The first gives nil where the holder is no table. */
Value get_raw(Compiler *c, Value holder, Object *key);
void set_raw(Compiler *c, Value holder, Value key, Value value);
Value get_entry(Compiler *c, Value holder, Value key);
/* Only for some lanes; the others get `otherwise`, and do not trap. */
Value get_where(Compiler *c, Node lanes, Value holder, Value key, Value otherwise);
void set_entry(Compiler *c, Value holder, Value key, Value value);
Value get_length(Compiler *c, Value holder);

/* metatable.c: Lua's operators with their metamethods */
/* Nil where the value is not a table that has one. */
Value metamethod(Compiler *c, Value value, const char *name);
/* Around the step from one __index or __call to the next. */
void chain_enter(Compiler *c);
void chain_leave(Compiler *c);
/* Goes on to __index where the entry that the table itself has is nil. */
Value index_through(Compiler *c, Value table, Value key, Value entry);
/* `opcode` is one of BC_ADD to BC_SHR, BC_UNM or BC_BNOT; the last two get their operand twice. */
Value operate(Compiler *c, Opcode opcode, Value a, Value b);
/* `opcode` is BC_EQ, BC_LT or BC_LE. */
Node compare_values(Compiler *c, Opcode opcode, Value a, Value b);
int compile_getmetatable(Compiler *c, Arguments arguments);
int compile_setmetatable(Compiler *c, Arguments arguments);

/* text.c */
Value concatenate(Compiler *c, const Value *values, int count);
int compile_format(Compiler *c, Arguments arguments);
int compile_tostring(Compiler *c, Arguments arguments);
/* Traps the lanes in which the value is a string that is not known while compiling. */
void need_known_text(Compiler *c, Value value);

/* carry.c: the new tables that a rolled loop keeps from round to round */
typedef struct Carrier Carrier;
typedef struct {
    size_t registers; /* that are in use at a round's start */
    int last_object;  /* later ones are made inside the loop */
    Carrier *list;
} Carriers;

/* Moves the tables that a round leaves into carriers. False if that called for new ones. */
bool carriers_take_round(Compiler *c, Carriers *carriers, Path *again);
/* Gives the carriers their first contents, on the path that enters the loop. */
void carriers_enter(Compiler *c, Carriers *carriers, Path *entry);
/* Whether an object lasts for one round only. */
bool is_made_in_round(const Carriers *carriers, const Object *object);

/* particle.c */
Value subject_get(Compiler *c, InputSource subject, const Object *key);
void subject_set(Compiler *c, InputSource subject, const Object *key, Value value);
Node subject_field(Compiler *c, InputSource subject, Field field);
void subject_write(Compiler *c, Field field, Node number);

/* derive.c: each gives the number of a differentiated rule's outputs, and replaces `trap` */
size_t derive_force(Compiler *c, Node energy, Node *outputs);
size_t derive_gradient(Compiler *c, Node value, Node *outputs);

/* builtins.c: of the Lua function on top of the stack, or NULL */
const Builtin *builtin_find(lua_State *L);
Object *builtin_new(Compiler *c, const Builtin *builtin);

static inline Value argument(Arguments arguments, int i)
{
    return i < arguments.count ? arguments.values[i] : value_nil();
}

/* grids.c */
int compile_gather(Compiler *c, Arguments arguments);
int compile_deposit(Compiler *c, Arguments arguments);
/* At the function's end: turns its deposits into writes. */
void write_deposits(Compiler *c);

/* iterate.c */
int compile_ipairs(Compiler *c, Arguments arguments);
int compile_pairs(Compiler *c, Arguments arguments);

/* loops.c: each works on the loop's four registers and gives the lanes that run the body */
Node loop_prepare(Compiler *c, Value *registers);
Node loop_advance(Compiler *c, Value *registers);

/* call.c: calls the value at this place on the stack with all above it, and leaves the results
 * from there on. The present path is replaced, with NULL if no lane returns. */
void call(Compiler *c, size_t function);
/* Calls a metamethod for some lanes, and gives its first result there. The present path stays, and
 * so does the memory of its stack. */
Value call_where(Compiler *c, Node lanes, Value function, const Value *arguments, int count,
                 Value otherwise);

/* walk.c: runs the present frame, in the same way */
void execute(Compiler *c);

/* closure.c */
Value closure_new(Compiler *c, const Proto *proto);
Value upvalue_get(Compiler *c, int index);
void upvalue_set(Compiler *c, int index, Value value);
void close_variables(Frame *frame, size_t from);
