/* What a group's particles do to each other, as the step sees it. */
#pragma once

#include "sim/rule.h"

typedef struct Bodies Bodies;
typedef struct Coupling Coupling;
typedef struct NeighborList NeighborList;
typedef struct NeighborSums NeighborSums;

/* All zeros is a group whose particles ignore each other. Whoever sets the couplings and rules
 * keeps them alive. */
typedef struct {
    ARRAY(Coupling *) couplings; /* each is among the group's forces too */
    bool is_graph;
    Field signal; /* of a graph */

    ARRAY(NeighborSums *) sums; /* owned */
    ARRAY(Group *) sources;     /* that couplings and fresh sums read at each stage */
    ARRAY(NeighborList *) lists;

    bool is_stepping; /* from before a step's rules are prepared until its commit */
    bool is_source;   /* in this step, of a force on another group */
    bool has_moved;   /* in a step that has yet to end */

} Pairs;

void pairs_free(Group *group);
/* Before the couplings and sums are set anew, and after. */
void pairs_clear(Pairs *pairs);
void pairs_settle(Pairs *pairs);

/* Between steps, for whoever is about to read the forces: renews the fresh sums that are stale. */
bool pairs_refresh(Group *group, Error *error);

/* The calls of one step, in order. The first marks sources, and takes the neighbour sums. */
bool pairs_begin_step(Group *group, Error *error);
/* Whether blocks of the group must take each phase together; by the second, only the linked. */
bool pairs_need_stages(const Group *group);
bool pairs_are_only_links(const Group *group);
void pairs_plan_stages(Group *group);
/* Whether anything here looks at the blocks after their last stage of motion. */
bool pairs_await_motion(const Group *group);
/* Takes the fresh sums and then the forces, with every group standing at one instant. The second
 * leaves out the groups that have no such stage. */
void pairs_sum(Group *const *groups, size_t count);
void pairs_before_stage(Group *const *groups, size_t count, int stage);
/* When all have moved: the fresh sums, and the forces if a later rule may read the acceleration. */
void pairs_after_motion(Group *const *groups, size_t count);
void pairs_finish_motion(Group *group, bool has_moved);
/* After the deaths. Couplings may change fields here, as signal flows in a graph. */
void pairs_end_step(Group *group);
/* Gives a block that has moved what those fields will be. */
void pairs_foresee_end(Block *block);
