#include "view/batch.h"

/* Floats lose the edge of a disc that is larger than this. */
#define LARGEST_RADIUS 1e6

typedef struct {
    Splat splat;
    uint16_t first_band, last_band;
} Placed;

static Lanes channel(Block *block, Field field, CurveTarget target)
{
    const Curve *curve = &block->group->over_life[target];
    Lanes values = block_field(block, field);
    return curve_is_flat(curve) ? values
                                : block_op2(block, OP_MUL, values, curve_over_block(curve, block));
}

static Lanes project(Block *block, int axis, double center, double scale, double middle)
{
    Lanes offset = block_op3(block, OP_DIFFERENCE_MUL, block_field(block, position_field(axis)),
                             block_constant(block, center), block_constant(block, scale));
    return block_op2(block, OP_ADD, offset, block_constant(block, middle));
}

static size_t place_block(Block *block, const Camera *camera, Placed *placed)
{
    double scale = camera_scale(camera), width = camera->width, height = camera->height;
    const double *xs = project(block, 0, camera->view.center.x, scale, width / 2).at;
    const double *ys =
        project(block, 1, camera->view.center.y, camera->view.y_up ? -scale : scale, height / 2).at;
    Lanes sizes = block_scaled(block, block_field(block, FIELD_SIZE), scale);
    Lanes share = block_op2(block, OP_MIN, block_scaled(block, sizes, 1 / SMALLEST_RADIUS),
                            block_constant(block, 1));
    Lanes opacity = block_op2(block, OP_MIN, channel(block, FIELD_ALPHA, CURVE_ALPHA),
                              block_constant(block, 1));
    Lanes alpha = block_op3(block, OP_MUL_MUL, share, share, opacity);
    Lanes red = channel(block, FIELD_RED, CURVE_RED),
          green = channel(block, FIELD_GREEN, CURVE_GREEN);
    Lanes blue = channel(block, FIELD_BLUE, CURVE_BLUE);
    bool one_ink = !(red.step | green.step | blue.step | alpha.step);
    Ink ink = ink_of(red.at[0], green.at[0], blue.at[0], alpha.at[0]);
    int last_band = band_count(camera->height) - 1;
    size_t count = 0;
    FOR_EACH_LANE (lane, block->live) {
        double x = xs[lane], y = ys[lane],
               radius = clamp(lane_value(sizes, lane), SMALLEST_RADIUS, LARGEST_RADIUS);
        double reach = radius + 0.25;
        if (x + reach > 0 && x - reach < width && y + reach > 0 && y - reach < height) {
            if (!one_ink) {
                ink = ink_of(lane_value(red, lane), lane_value(green, lane), lane_value(blue, lane),
                             lane_value(alpha, lane));
            }
            int first = (int)(y - reach) / BAND_ROWS, last = (int)(y + reach) / BAND_ROWS;
            placed[count++] = (Placed){ { (float)x, (float)y, (float)radius, ink },
                                        (uint16_t)(first > 0 ? first : 0),
                                        (uint16_t)(last < last_band ? last : last_band) };
        }
    }
    return count;
}

static bool sort_by_band(Batch *batch, const Placed *placed, size_t count, size_t bands)
{
    if (!ARRAY_RESERVE(&batch->starts, bands + 2)) {
        return false;
    }
    /* Counted two places on: summing moves each start one back, and filling another. */
    uint32_t *starts = memset(batch->starts.items, 0, (bands + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        for (size_t band = placed[i].first_band; band <= placed[i].last_band; band++) {
            starts[band + 2]++;
        }
    }
    for (size_t band = 0; band < bands; band++) {
        starts[band + 2] += starts[band + 1];
    }
    if (!ARRAY_RESERVE(&batch->splats, (size_t)starts[bands + 1] + 1)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t band = placed[i].first_band; band <= placed[i].last_band; band++) {
            batch->splats.items[starts[band + 1]++] = placed[i].splat;
        }
    }
    return true;
}

bool batch_fill(Batch *batch, const Camera *camera, Worker *worker)
{
    Arena *arena = &worker->arena;
    ArenaMark start = arena_mark(arena);
    Placed *placed = arena_take(arena, BATCH_SLOTS * sizeof *placed);
    ArenaMark mark = arena_mark(arena);
    size_t count = 0,
           end = size_min(batch->first_block + BATCH_BLOCKS, store_blocks(&batch->group->store));
    for (size_t index = batch->first_block; placed && index < end; index++) {
        Block block;
        block_open(&block, batch->group, index, worker, arena);
        count += place_block(&block, camera, placed + count);
        arena_release(arena, mark);
    }
    bool filled = placed && sort_by_band(batch, placed, count, (size_t)band_count(camera->height));
    arena_release(arena, start);
    return filled;
}

void batch_free(Batch *batch)
{
    ARRAY_FREE(&batch->splats);
    ARRAY_FREE(&batch->starts);
}
