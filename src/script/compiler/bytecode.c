#include "script/compiler/bytecode.h"

#include <lauxlib.h>
#include <string.h>

/* The signature, versions and sizes, a sample of each number type, and the upvalue count. */
enum { HEADER_SIZE = 15 + sizeof(lua_Integer) + sizeof(lua_Number) + 1 };
enum { TAG_TRUE = LUA_TBOOLEAN | 1 << 4, TAG_FLOAT = LUA_TNUMBER | 1 << 4 };

/* The bytes come straight from lua_dump, so they are trusted. */
typedef struct {
    lua_State *L;
    Arena *arena;
    unsigned char *at;
} Reader;

static void *take(Reader *reader, size_t count, size_t size)
{
    void *memory = arena_take(reader->arena, count * size);
    if (!memory) {
        luaL_error(reader->L, "out of memory");
    }
    return memory;
}

static void read_bytes(Reader *reader, void *to, size_t size)
{
    memcpy(to, reader->at, size);
    reader->at += size;
}

/* Seven bits a byte, highest first; the last byte has its top bit set. */
static size_t read_size(Reader *reader)
{
    size_t size = 0;
    unsigned char byte;
    do {
        byte = *reader->at++;
        size = size << 7 | (byte & 0x7f);
    } while (!(byte & 0x80));
    return size;
}

/* NULL for an absent string. */
static const char *read_string(Reader *reader, size_t *length)
{
    size_t size = read_size(reader);
    if (size == 0) {
        return NULL;
    }
    char *text = take(reader, size, 1);
    *length = size - 1;
    read_bytes(reader, text, *length);
    text[*length] = '\0';
    return text;
}

static Constant read_constant(Reader *reader)
{
    int tag = *reader->at++;
    Constant constant = { .type = tag & 0x0f,
                          .is_integer = tag == LUA_TNUMBER,
                          .integer = tag == TAG_TRUE };
    if (tag == TAG_FLOAT) {
        read_bytes(reader, &constant.number, sizeof constant.number);
    } else if (constant.is_integer) {
        read_bytes(reader, &constant.integer, sizeof constant.integer);
    } else if (constant.type == LUA_TSTRING) {
        constant.text = read_string(reader, &constant.length);
    }
    return constant;
}

/* Each instruction has a difference in lines, or a mark that its line is in a second list. */
static void read_lines(Reader *reader, Proto *proto, int line)
{
    size_t count = read_size(reader);
    const unsigned char *differences = reader->at;
    reader->at += count;
    read_size(reader);
    proto->lines = take(reader, (size_t)proto->code_length, sizeof *proto->lines);
    for (size_t pc = 0; pc < (size_t)proto->code_length; pc++) {
        if (pc < count && differences[pc] == 0x80) {
            read_size(reader);
            line = (int)read_size(reader);
        } else if (pc < count) {
            line += (signed char)differences[pc];
        }
        proto->lines[pc] = line;
    }
}

static void skip_string(Reader *reader)
{
    size_t size = read_size(reader);
    reader->at += size > 0 ? size - 1 : 0;
}

/* Each local has its name and the range of instructions in which it is in scope. */
static void read_locals(Reader *reader, Proto *proto)
{
    size_t length = (size_t)proto->code_length + 1;
    int *counts = proto->local_counts = take(reader, length, sizeof *counts);
    memset(counts, 0, length * sizeof *counts);
    for (size_t left = read_size(reader); left > 0; left--) {
        skip_string(reader);
        counts[read_size(reader)]++;
        counts[read_size(reader)]--;
    }
    for (size_t pc = 1; pc < length; pc++) {
        counts[pc] += counts[pc - 1];
    }
}

static void read_proto(Reader *reader, Proto *proto, const char *parent_source)
{
    size_t length;
    const char *source = read_string(reader, &length);
    proto->source = source ? source : parent_source;
    int first_line = (int)read_size(reader);
    read_size(reader);
    proto->parameter_count = reader->at[0];
    proto->register_count = reader->at[2];
    reader->at += 3;

    size_t count = read_size(reader);
    proto->code_length = (int)count;
    proto->code = take(reader, count, sizeof *proto->code);
    read_bytes(reader, proto->code, count * sizeof *proto->code);

    count = read_size(reader);
    proto->constant_count = (int)count;
    proto->constants = take(reader, count, sizeof *proto->constants);
    for (size_t i = 0; i < count; i++) {
        proto->constants[i] = read_constant(reader);
    }

    count = read_size(reader);
    proto->capture_count = (int)count;
    proto->captures = take(reader, count, sizeof *proto->captures);
    for (size_t i = 0; i < count; i++, reader->at += 3) {
        proto->captures[i] = (Capture){ reader->at[0], reader->at[1] };
    }

    count = read_size(reader);
    proto->child_count = (int)count;
    proto->children = take(reader, count, sizeof *proto->children);
    for (size_t i = 0; i < count; i++) {
        read_proto(reader, &proto->children[i], proto->source);
    }

    read_lines(reader, proto, first_line);
    read_locals(reader, proto);
    for (size_t upvalue_names = read_size(reader); upvalue_names > 0; upvalue_names--) {
        skip_string(reader);
    }
}

static int measure(lua_State *L, const void *bytes, size_t size, void *total)
{
    (void)L, (void)bytes;
    *(size_t *)total += size;
    return 0;
}

static int copy_out(lua_State *L, const void *bytes, size_t size, void *context)
{
    (void)L;
    Reader *reader = context;
    if (size > 0) {
        memcpy(reader->at, bytes, size);
        reader->at += size;
    }
    return 0;
}

const Proto *bytecode_read(lua_State *L, Arena *arena)
{
    size_t size = 0;
    lua_dump(L, measure, &size, 0);
    Reader reader = { L, arena, NULL };
    unsigned char *bytes = take(&reader, size, 1);
    reader.at = bytes;
    lua_dump(L, copy_out, &reader, 0);
    reader.at = bytes + HEADER_SIZE;
    Proto *proto = take(&reader, 1, sizeof *proto);
    read_proto(&reader, proto, "=?");
    return proto;
}
