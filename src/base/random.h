/* Counter-based random numbers: each is a pure function of a key and a counter, so no result
 * depends on the order in which threads ask. */
#pragma once

#include <stdint.h>
#include <string.h>

#define RANDOM_STRIDE UINT64_C(0x9e3779b97f4a7c15)

/* Stafford's 64-bit finaliser. A macro, so that vectors of integers can use it too. */
#define RANDOM_SCRAMBLE(bits)                                           \
    ((bits) = ((bits) ^ ((bits) >> 30)) * UINT64_C(0xbf58476d1ce4e5b9), \
     (bits) = ((bits) ^ ((bits) >> 27)) * UINT64_C(0x94d049bb133111eb), (bits) ^= (bits) >> 31)

static inline uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 64 random bits, which also serve as the key of a further stream. */
static inline uint64_t random_bits(uint64_t key, uint64_t counter)
{
    uint64_t bits = key + (counter + 1) * RANDOM_STRIDE;
    RANDOM_SCRAMBLE(bits);
    return bits;
}

static inline uint64_t random_key_of_text(uint64_t key, const char *text)
{
    for (; *text; text++) {
        key = random_bits(key, (unsigned char)*text);
    }
    return random_bits(key, 0);
}

/* In [0, 1), with 52 random bits. */
static inline double random_unit(uint64_t key, uint64_t counter)
{
    return double_from_bits(random_bits(key, counter) >> 12 | double_bits(1)) - 1;
}

typedef struct {
    uint64_t key;
    uint64_t drawn;
} RandomStream;

static inline double random_next(RandomStream *stream)
{
    return random_unit(stream->key, stream->drawn++);
}
