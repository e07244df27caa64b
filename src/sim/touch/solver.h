/* What the files of the contact solver share.
 *
 * From the neighbour list (levels.h), sweep.c picks the *candidates*: the pairs, and the walls,
 * that may touch within the step. They join balls into islands. In an island, each ball flies a
 * parabola from event to event, in time order (events.c). At an event, all that touches there is a
 * *cluster*, whose impacts and then whose steady forces are solved directly (cluster.c). An island
 * with too much of that is *crowded*: its step is thrown away, and heap.c iterates it instead. */
#pragma once

#include "sim/contact/rows.h"
#include "sim/neighbors/period.h"
#include "sim/touch/touch.h"
#include "sim/touch/ways.h"
#include "sim/world.h"

#include <float.h>

#define NONE UINT32_MAX

/* A larger cluster is iterated. */
enum { MOST_RESTING_CONTACTS = 64, FEW_CONTACTS = 8 };
/* What an event costs beside its rows, as their effort. */
enum { EVENT_EFFORT = 16 };

typedef struct {
    Group *group;
    uint32_t first;       /* particles are numbered through the slots of all members */
    ContactForces forces; /* those of this slice, while it is solved */
    size_t slots;
    Block *trial; /* in place of the step's blocks; see solver_try */
} Member;

/* A particle that may touch something. The others are never copied out of their blocks. */
typedef struct {
    double time; /* since the step's start, at which the next four hold */
    Vec3 position, velocity, spin;
    Vec3 turned; /* the angle so far */
    Vec3 applied;
    Vec3 acceleration, spin_rate; /* with the steady forces of its contacts */
    double radius, inverse_mass, inverse_inertia;
    Vec3 support; /* the acceleration by the forces that are kept */
    Member *member;
    Group *group;
    uint64_t id;
    uint32_t slot, number;
    uint32_t first_candidate;
    uint32_t version; /* rises when its parabola changes */
    uint32_t mark, place;
    bool is_changed; /* so the block's own result does not stand */
} Ball;

/* Of a block's lanes. */
typedef struct {
    LaneMask bounded; /* those that live, and move as they should */
    LaneMask near_wall, fixed, points;
    LaneMask taken, loading; /* as balls; the second are yet to be filled in */
    double reaches;          /* the sum over its bounds */
} Traits;

/* One of the last step's forces, in the list of the particle that has it. The first is no force,
 * and ends every list. */
typedef struct {
    uint64_t other;
    const ContactForce *force;
    uint32_t next;
    bool is_iterated;
} ForceLink;

typedef struct {
    uint32_t a, b;    /* balls; b is NONE for a wall */
    uint32_t surface; /* of a's group */
    uint32_t next[2]; /* in the lists of a and b */
    uint32_t contact; /* or NONE */
    bool was_iterated;
    bool is_ignored;          /* by events; see is_sunk */
    const ContactForce *last; /* from the last step, or NULL */
} Candidate;

/* How the two of a candidate lie at some instant. The normal points toward a. */
typedef struct {
    Vec3 normal;
    double gap, bend;   /* see Probe */
    double arms[2];     /* from each centre to where friction acts */
    Vec3 carried, spin; /* of a wall, there */
    Vec3 acceleration;  /* of a wall */
    bool is_hidden;
} Meeting;

typedef struct {
    double bounce, friction;
    double rolling; /* the most torque for each unit of normal force */
} Material;

/* What acts on a: a force, or an impulse. */
typedef struct {
    double push;
    Vec3 friction, torque;
} Load;

/* A candidate that has touched. */
typedef struct {
    uint32_t candidate;
    Meeting meeting;
    Material material;
    Load force;
    bool is_held; /* its force is part of both parabolas... */
    double since; /* ...from this time on */
    double until; /* when its slide will stop, and the force change; or INFINITY */
    double taken; /* the impulse along the normal, so far */
} Contact;

/* A jump in one ball's way. */
typedef struct {
    uint32_t ball, other; /* the second is NONE unless that ball struck it */
    const Wall *wall;     /* the same, or NULL */
    double time, impulse, bounce;
    Vec3 position, normal, incoming, outgoing, leap;
} Jump;

typedef struct {
    uint32_t parent, size;
    uint32_t lasting, iterated; /* contacts between its balls in the last step; those in a heap */
    uint32_t lossy_work, elastic_work;
    bool is_crowded; /* once the events are over, each ball's own says so too */
    /* Of the ball itself. */
    uint32_t search;   /* the last in which it was found to be a candidate already */
    bool is_sunk;      /* in some other, from the start; it then hits only walls */
    bool is_fixed;     /* it cannot move, and so is an island of its own */
    bool is_eventless; /* its island was crowded from the start */
} Island;

typedef struct {
    double time;
    uint32_t candidate, versions[2];
} DueEvent;

typedef ARRAY(uint32_t) Indices;
typedef struct Sweep Sweep;
typedef struct Cluster Cluster;
typedef struct Heap Heap;
typedef ARRAY(struct Mechanism *) Mechanisms;

struct Solver {
    World *world;
    int dimensions;
    ARRAY(Member) members;
    Period period;
    bool is_periodic, is_early; /* the second if the first stage of motion is the drift */
    bool is_crowded;            /* some island is */
    bool is_jammed;  /* some island has spent its work in this step, so the others get little */
    bool is_crushed; /* some particle has so many partners that not all are listed */
    bool has_joints;
    bool all_hit; /* any two particles can hit each other */
    /* Pairs whose free ways miss each other are left out until one of them is turned. A heap needs
     * them all. */
    bool is_dilute;
    bool has_failed; /* for want of memory */
    /* The slice of the step at hand. There are several only if particles would pass very many. */
    double from, to;

    /* By number. */
    size_t count;
    ARRAY(Bound) bounds;
    ARRAY(Course) courses; /* only if it is dilute */
    ARRAY(double) radii;
    Indices ball_of, first_link;
    ARRAY(Traits) traits; /* by block */
    ARRAY(ForceLink) links;

    Indices numbers;    /* of the balls */
    ARRAY(Ball) balls;  /* has room for all, so they never move */
    size_t loaded;      /* how many of them are filled in */
    ARRAY(Ball) starts; /* a copy as of `from`, if there are slices */
    ARRAY(Island) islands;
    ARRAY(Candidate) candidates;
    Indices linked; /* those that may have events */
    Indices moved;  /* the balls that were put elsewhere at the start */
    ARRAY(Contact) contacts;
    ARRAY(Jump) jumps;
    ARRAY(DueEvent) queue;
    ARRAY(const Surface *) nearby; /* room for any member's surfaces, for each worker */
    size_t most_surfaces;
    uint32_t mark, searches;
    Indices found, near_walls;
    Mechanisms mechanisms, joined; /* all that it moves, and those of the cluster at hand */
    Sweep *sweep;
    Cluster *cluster;
    Heap *heap;
};

#define SOLVER_PUSH(solver, array, ...) \
    (ARRAY_PUSH(array, __VA_ARGS__) || ((solver)->has_failed = true, false))
/* Its items are not cleared. */
#define SOLVER_RESIZE(solver, array, size)                                                        \
    ((size) < (array)->capacity ||                                                                \
             solver_grow(solver, &(array)->items, (array)->count, &(array)->capacity, (size) + 1, \
                         sizeof(__typeof__(*(array)->items)))                                     \
         ? ((array)->count = (size), true)                                                        \
         : false)
bool solver_grow(Solver *solver, void *items, size_t count, size_t *capacity, size_t wanted,
                 size_t item_size);

/* touch.c */
bool touch_spread_columns(Group *group);
void solver_enlist(Solver *solver, Group *group, size_t slots);
/* Solves a sliver of a step, and changes nothing but the members' support. */
void solver_try(Solver *solver);
void solver_free(Solver *solver);
/* Runs the job over ranges of whole blocks, on all threads. */
typedef void RangeJob(Solver *solver, size_t first, size_t end, int worker);
void solver_share(Solver *solver, size_t count, RangeJob *job);

/* balls.c: from the blocks. */
void balls_bound(Solver *solver);
Member *solver_member(const Solver *solver, uint32_t number);
bool solver_is_staggered(const Solver *solver, const Group *group);
uint32_t ball_take(Solver *solver, uint32_t number);
/* Fills in, on all threads, the balls that were only reserved. */
void balls_load(Solver *solver);
void ball_begin_slice(Solver *solver, uint32_t index);
/* Puts a ball back as it was when the slice began. */
void ball_reset(Solver *solver, uint32_t index);
/* `b` is NONE for one of a's surfaces. */
Candidate candidate_make(const Solver *solver, uint32_t a, uint32_t b, uint32_t surface);
void candidates_make(const Solver *solver, const uint32_t *pairs, size_t count, Candidate *made);

/* results.c: back to the blocks. */
/* Whether stages of motion follow the drift. Only then are the next two needed. */
bool solver_has_kicks(const Solver *solver);
void balls_write_drift(Solver *solver);
/* Gives each ball what those stages have added to its velocity. */
void balls_take_kicks(Solver *solver);
void balls_write_end(Solver *solver);
void balls_write_support(Solver *solver);
/* Adds a contact's force to its balls' support, and keeps it for the next step. */
void solver_keep_force(Solver *solver, const Candidate *candidate, Vec3 normal, Load force);

/* sweep.c. The first gives false if the slice must be shorter. */
bool sweep_find_pairs(Solver *solver, bool may_slice);
/* After a ball's bound has grown. */
void sweep_grow(Solver *solver, const Ball *ball);
/* Fills `found` with the particles that a ball may meet, now that it has turned. Gives how many it
 * has looked at. */
size_t sweep_find_around(Solver *solver, const Ball *ball);
/* For that, around two that are about to meet. It takes two rounds, of which the second waits for
 * the first. */
void sweep_prefetch(const Solver *solver, const Ball *a, const Ball *b, bool is_second);
void sweep_free(Sweep *sweep); /* levels.c */

/* meeting.c */
bool groups_hit(const Group *a, const Group *b);
Material material_of(const Solver *solver, const Candidate *candidate);
/* `b` is NULL for a wall. Both stand at `time`. */
Meeting meeting_of(const Solver *solver, const Candidate *candidate, const Ball *a, const Ball *b,
                   double time);
/* The next instant in the slice at which they may meet, or INFINITY. With `may_be_now`, two that
 * touch and are pressed together meet at once. */
double meeting_time(const Solver *solver, const Candidate *candidate, double now, bool may_be_now);
/* The numbers of the group's surfaces that a bound may meet; without a list, 1 if there are any. */
size_t walls_near(const Solver *solver, const Group *group, Bound bound, int worker,
                  uint32_t *list);
/* Those of a block's bounds that may meet any. */
LaneMask walls_near_block(const Solver *solver, const Group *group, const Bound *bounds,
                          LaneMask lanes, int worker);
/* Into a periodic box, out of solids and onto tracks. True if that has moved it. */
bool walls_confine(Solver *solver, uint32_t index);
void walls_wrap(Solver *solver, uint32_t index);
void walls_leap(Solver *solver, uint32_t index, const Surface *seam, Vec3 leap);
/* Moves a ball by as much of `move` as does not take it through a wall. */
void walls_allow(Solver *solver, Ball *ball, Vec3 move, double span);

/* events.c */
/* Joins the islands of the candidates from this one on. */
void events_join(Solver *solver, size_t first);
void events_run(Solver *solver);
/* After a ball's parabola has changed. */
void events_renew(Solver *solver, uint32_t index, double now);
Island *island_of(Solver *solver, uint32_t ball);
Island *islands_unite(Solver *solver, uint32_t a, uint32_t b);
void solver_add_jump(Solver *solver, uint32_t index, Jump jump);

/* cluster.c. Solves all that touches these balls, now; `b` may be NONE. */
void cluster_solve(Solver *solver, uint32_t a, uint32_t b, double now);
void cluster_add_ball(Solver *solver, uint32_t index, double now);
/* End the steady forces at the slice's end, and keep them. */
void cluster_close(Solver *solver, uint32_t a, uint32_t b);
void clusters_close(Solver *solver);
void cluster_free(Cluster *cluster);

/* heap.c */
void heap_solve(Solver *solver);
void heap_free(Heap *heap);
void heap_read_ball(const Heap *heap, Ball *ball, Vec3 *position, Vec3 *velocity);
void heap_set_velocity(Heap *heap, Ball *ball, Vec3 velocity);

/* joints.c. Takes the balls that constraints hold, and joins their islands. */
void joints_begin_slice(Solver *solver);
/* Start and end their clusters, whether or not those touch anything. */
void joints_start(Solver *solver);
void joints_close(Solver *solver);
/* Adds a ball's mechanism to the cluster. Each of its forces gives back half of its impulse. */
void joints_gather(Solver *solver, const Ball *ball, double now);
/* Gives the longest time that one has acted. */
double joints_end_forces(const Solver *solver, double now);
/* With targets that keep their gaps as they are. */
void joints_add_rows(const Solver *solver, Rows *rows);
bool joints_are_driven(const Solver *solver, const Rows *rows);
/* By where the rows' velocities take the balls, once the contacts' rows are aimed. Gives whether
 * they must be solved again. */
bool joints_aim_rows(const Solver *solver, Rows *rows, double now, double span, int round);
/* From the solved rows. False if the island must be iterated. */
bool joints_start_forces(const Solver *solver, const Rows *rows, double now, double span);
/* Gives the substeps that they need. */
int joints_open_heap(Solver *solver);
/* Mends the velocities with which the substep that ends at this time will be taken. */
void joints_hold_heap(Solver *solver, double time, double substep);

/* Without a branch, which would be guessed wrong. */
static inline uint32_t ball_reserve(Solver *solver, uint32_t number)
{
    uint32_t count = (uint32_t)solver->balls.count, index = solver->ball_of.items[number];
    solver->numbers.items[count] = number;
    solver->balls.count += index == NONE;
    return solver->ball_of.items[number] = index < count ? index : count;
}

#define HAS_TRAIT(solver, number, trait) \
    ((bool)((solver)->traits.items[(number) / BLOCK_LANES].trait >> (number) % BLOCK_LANES & 1))

/* The one that holds the particle of this number. */
static inline Block *member_block(const Member *member, size_t number)
{
    size_t slot = number - member->first;
    return member->trial ? &member->trial[slot / BLOCK_LANES]
                         : group_pending_block(member->group, slot);
}

/* Some of a block's balls. They lie all over the memory, so each is asked for a little ahead. */
typedef struct {
    size_t count;
    uint8_t lanes[BLOCK_LANES];
    Ball *balls[BLOCK_LANES];
} BlockBalls;

enum { BALLS_AHEAD = 10 };

__attribute__((always_inline)) static inline void list_balls(const Solver *solver, size_t first,
                                                             LaneMask lanes, BlockBalls *list)
{
    size_t count = 0;
    FOR_EACH_LANE (lane, lanes) {
        list->balls[count] = &solver->balls.items[solver->ball_of.items[first + lane]];
        list->lanes[count++] = (uint8_t)lane;
    }
    list->count = count;
    for (size_t i = 0; i < size_min(count, BALLS_AHEAD); i++) {
        memory_prefetch(list->balls[i], sizeof(Ball) + CACHE_LINE - 1);
    }
}

__attribute__((always_inline)) static inline Ball *listed_ball(const BlockBalls *list, size_t i)
{
    if (i + BALLS_AHEAD < list->count) {
        memory_prefetch(list->balls[i + BALLS_AHEAD], sizeof(Ball) + CACHE_LINE - 1);
    }
    return list->balls[i];
}

static inline uint64_t other_key(const Solver *solver, const Candidate *candidate)
{
    return candidate->b == NONE ? CONTACT_WALL | candidate->surface
                                : solver->balls.items[candidate->b].id;
}

static inline void solver_tell_wall(const Solver *solver, const Surface *surface, double impulse)
{
    if (surface && !solver->members.items[0].trial) {
        surface->wall->state.impulse += impulse;
    }
}

static inline size_t surface_count(const Group *group)
{
    return group->surfaces.count + group->touch.turning.count;
}

static inline const Surface *group_surface(const Group *group, size_t number)
{
    size_t still = group->surfaces.count;
    return number < still ? &group->surfaces.items[number]
                          : &group->touch.turning.items[number - still];
}

static inline const Surface *surface_of(const Solver *solver, const Candidate *candidate)
{
    return candidate->b == NONE
               ? group_surface(solver->balls.items[candidate->a].group, candidate->surface)
               : NULL;
}

static inline bool island_is_spent(const Island *island)
{
    return island->elastic_work > 1e7 + 3000.0 * island->size;
}

/* Counts the effort of solving rows. Impacts that lose energy can come without end in a finite time
 * (inelastic collapse), so an island has far less of that work. False once it is crowded. */
static inline bool island_charge(Island *island, size_t lossy, size_t elastic)
{
    island->lossy_work += (uint32_t)lossy;
    island->elastic_work += (uint32_t)elastic;
    island->is_crowded |=
        island->lossy_work > fmin(2000.0 * island->size, 5e4) + 100.0 * island->size ||
        island_is_spent(island);
    return !island->is_crowded;
}

static inline bool candidate_is(const Solver *solver, const Candidate *candidate, SurfaceKind kind)
{
    return candidate->b == NONE && surface_of(solver, candidate)->kind == kind;
}

static inline Ball *other_ball(const Solver *solver, const Candidate *candidate)
{
    return candidate->b == NONE ? NULL : &solver->balls.items[candidate->b];
}

#define FOR_EACH_CANDIDATE(solver, index, ball)                                                \
    for (uint32_t index = (solver)->balls.items[ball].first_candidate; index != NONE;          \
         index = (solver)->candidates.items[index].next[(solver)->candidates.items[index].a != \
                                                        (ball)])

static inline Vec3 solver_between(const Solver *solver, Vec3 from, Vec3 to)
{
    return solver->is_periodic ? period_between(&solver->period, from, to) : vec3_sub(to, from);
}

static inline Vec3 ball_position_at(const Ball *ball, double time)
{
    double span = time - ball->time;
    Vec3 mean = vec3_add_scaled(ball->velocity, ball->acceleration, span / 2);
    return vec3_add_scaled(ball->position, mean, span);
}

/* One that is yet to be born stays as it is. */
static inline void ball_advance(Ball *ball, double time)
{
    double span = time - ball->time;
    if (span > 0) {
        ball->position = ball_position_at(ball, time);
        ball->velocity = vec3_add_scaled(ball->velocity, ball->acceleration, span);
        Vec3 mean = vec3_add_scaled(ball->spin, ball->spin_rate, span / 2);
        ball->turned = vec3_add_scaled(ball->turned, mean, span);
        ball->spin = vec3_add_scaled(ball->spin, ball->spin_rate, span);
        ball->time = time;
    }
}

/* The speed at which the gap grows. */
static inline double parting_speed(const Meeting *meeting, const Ball *a, const Ball *b)
{
    return vec3_dot(vec3_sub(a->velocity, b ? b->velocity : meeting->carried), meeting->normal);
}

/* Gaps and speeds below these are rounding error. */
typedef struct {
    double gap, speed;
} Tolerance;

static inline Tolerance tolerance_of(const Solver *solver, const Candidate *candidate)
{
    const Ball *a = &solver->balls.items[candidate->a], *b = other_ball(solver, candidate);
    const Surface *surface = surface_of(solver, candidate);
    double dt = solver->world->dt, size = a->radius + (b ? b->radius : 0);
    double speed =
        vec3_extent(a->velocity) + vec3_extent(a->applied) * dt +
        (b ? vec3_extent(b->velocity) + vec3_extent(b->applied) * dt : surface->top_speed);
    double extent = vec3_extent(a->position) + (b ? 0 : surface->extent) + speed * dt;
    return (Tolerance){ 1e-9 * size + 256 * DBL_EPSILON * extent, 1e-11 * (speed + size / dt) };
}

/* As for a wall's own flights: a bounce that would end within a small share of a step is not flown.
 * This is the speed of parting below which that is so, for two that are pressed together. */
static inline double rest_speed(const Solver *solver, double bounce, double pressing)
{
    return fmax(pressing, 0) * solver->world->dt / (bounce < 1 ? 16 : 128);
}

/* Two elastic ones that are still deep in each other once they have been moved apart, as in a burst
 * from one point. Their impacts would come without end, so they have none for the rest of the
 * slice. */
static inline bool is_sunk(const Solver *solver, const Candidate *candidate, const Meeting *meeting)
{
    const Ball *a = &solver->balls.items[candidate->a], *b = other_ball(solver, candidate);
    return b && meeting->gap < -0.02 * (a->radius + b->radius) && !candidate->last &&
           material_of(solver, candidate).bounce >= 1;
}

/* Adds a load, times a factor, to the velocities of both. */
static inline void apply_impulse(Ball *a, Ball *b, const Meeting *meeting, Load load, double factor)
{
    Vec3 linear = vec3_add_scaled(load.friction, meeting->normal, load.push);
    Vec3 rim = vec3_cross(load.friction, meeting->normal);
    a->velocity = vec3_add_scaled(a->velocity, linear, factor * a->inverse_mass);
    a->spin = vec3_add_scaled(a->spin, vec3_add_scaled(load.torque, rim, meeting->arms[0]),
                              factor * a->inverse_inertia);
    if (b) {
        b->velocity = vec3_add_scaled(b->velocity, linear, -factor * b->inverse_mass);
        b->spin = vec3_add_scaled(b->spin, vec3_add_scaled(load.torque, rim, -meeting->arms[1]),
                                  -factor * b->inverse_inertia);
    }
}

static inline Load load_scale(Load load, double factor)
{
    return (Load){ load.push * factor, vec3_scale(load.friction, factor),
                   vec3_scale(load.torque, factor) };
}

/* The force that a candidate had in the last step; zeros if it had none. */
static inline Load last_load(const Candidate *candidate)
{
    const ContactForce *last = candidate->last;
    return last ? (Load){ last->push, last->friction, last->torque } : (Load){ 0 };
}
