/* segments.c - what an ELF file's program headers lead to. */
#include <string.h>

#include "agent/unwind/tables.h"

struct span segments_find(const struct segments *segments, uint64_t address)
{
    for (size_t i = 0; i < segments->count; i++) {
        const Elf64_Phdr *load = &segments->headers[i];
        uint64_t size = segments->file_size;
        uint64_t offset = size ? load->p_offset : load->p_vaddr;

        if (load->p_type != PT_LOAD || !(load->p_flags & PF_R) ||
            address - load->p_vaddr >= load->p_filesz)
            continue;
        if (size && (offset > size || load->p_filesz > size - offset))
            break;
        return (struct span){.bytes = (uint8_t *)(segments->base + offset),
                             .size = load->p_filesz,
                             .address = load->p_vaddr};
    }
    return (struct span){0};
}

static struct cursor segment_cursor(const struct segments *segments,
                                    const Elf64_Phdr *header)
{
    struct span load = segments_find(segments, header->p_vaddr);
    struct cursor cursor = cursor_at(&load, header->p_vaddr);

    return cursor_take(&cursor, header->p_filesz);
}

static struct cursor take_padded(struct cursor *notes, uint64_t size,
                                 uint64_t alignment)
{
    struct cursor part = cursor_take(notes, size);

    cursor_take(notes, (0 - notes->rest.address) % alignment);
    return part;
}

static struct span find_build_id(struct cursor notes, uint64_t alignment)
{
    while (cursor_has_more(&notes)) {
        uint64_t name_size = cursor_unsigned(&notes, 4);
        uint64_t text_size = cursor_unsigned(&notes, 4);
        uint64_t type = cursor_unsigned(&notes, 4);
        struct cursor name = take_padded(&notes, name_size, alignment);
        struct cursor text = take_padded(&notes, text_size, alignment);

        if (!text.failed && !name.failed && type == NT_GNU_BUILD_ID &&
            name_size == sizeof(ELF_NOTE_GNU) &&
            memcmp(name.rest.bytes, ELF_NOTE_GNU, name_size) == 0)
            return text.rest;
    }
    return (struct span){0};
}

struct span segments_build_id(const struct segments *segments)
{
    struct span id = {0};

    for (size_t i = 0; i < segments->count && !id.size; i++) {
        const Elf64_Phdr *header = &segments->headers[i];

        if (header->p_type == PT_NOTE)
            id = find_build_id(segment_cursor(segments, header),
                               header->p_align == 8 ? 8 : 4);
    }
    return id;
}

/* Every linker writes the index in this one encoding. */
static bool read_header(struct tables *tables, const struct segments *segments,
                        struct cursor header)
{
    uint64_t base = header.rest.address;
    uint64_t version = cursor_unsigned(&header, 1);
    unsigned frames_encoding = cursor_unsigned(&header, 1);
    unsigned count_encoding = cursor_unsigned(&header, 1);
    unsigned index_encoding = cursor_unsigned(&header, 1);
    uint64_t frames = cursor_pointer(&header, frames_encoding);
    uint64_t count = cursor_pointer(&header, count_encoding);

    if (header.failed || version != 1 ||
        index_encoding != (POINTER_FROM_HEADER | POINTER_S32) ||
        count > header.rest.size / sizeof(struct index_row))
        return false;
    *tables = (struct tables){.frames = segments_find(segments, frames),
                              .index = header.rest.bytes,
                              .index_count = count,
                              .index_base = base};
    return true;
}

bool tables_from_segments(struct tables *tables,
                          const struct segments *segments)
{
    *tables = (struct tables){0};
    for (size_t i = 0; i < segments->count; i++)
        if (segments->headers[i].p_type == PT_GNU_EH_FRAME)
            return read_header(tables, segments,
                               segment_cursor(segments, &segments->headers[i]));
    return false;
}
