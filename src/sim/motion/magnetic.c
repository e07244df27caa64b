#include "sim/motion/magnetic.h"

#include "sim/group.h"

void magnetic_turning(Block *block, Lanes turning[3])
{
    const Group *group = block->group;
    Lanes sum[3] = { lanes_zero(), lanes_zero(), lanes_zero() };
    for (size_t i = 0; i < group->magnets.count; i++) {
        RuleCall call = rule_run_now(group->magnets.items[i], block);
        for (int axis = 0; axis < 3; axis++) {
            sum[axis] = block_op2(block, OP_ADD, sum[axis], call.results[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        /* In a plane, a field that lies in the plane could only push out of it. */
        bool counts = axis == 2 || block->dimensions == 3;
        turning[axis] = counts ? block_op2(block, OP_DIV, sum[axis], block_field(block, FIELD_MASS))
                               : lanes_zero();
    }
}

void magnetic_add_cross(Block *block, Lanes sum[3], const Lanes velocity[3], const Lanes turning[3])
{
    for (int axis = 0; axis < block->dimensions; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        Lanes plus = block_op3(block, OP_MUL_ADD, velocity[next], turning[last], sum[axis]);
        sum[axis] = block_op3(block, OP_SUB_MUL, velocity[last], turning[next], plus);
    }
}

/* With h = turning·span/2, the velocity halfway is (v + v×h + (v·h)h) / (1 + h·h). Its last term
 * lies along the field, and so drops out of the force. */
void magnetic_add_rotation(Block *block, Lanes sum[3], const Lanes velocity[3],
                           const Lanes turning[3], Lanes span)
{
    Lanes half[3], halfway[3], divisor = block_constant(block, 1),
                               half_span = block_scaled(block, span, 0.5);
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = block_op2(block, OP_MUL, turning[axis], half_span);
        divisor = block_op3(block, OP_MUL_ADD, half[axis], half[axis], divisor);
        halfway[axis] = velocity[axis];
    }
    magnetic_add_cross(block, halfway, velocity, half);
    for (int axis = 0; axis < block->dimensions; axis++) {
        halfway[axis] = block_op2(block, OP_DIV, halfway[axis], divisor);
    }
    magnetic_add_cross(block, sum, halfway, turning);
}
