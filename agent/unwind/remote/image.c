/* image.c - an ELF file that some process has mapped, opened for its tables. */
#include "agent/unwind/remote/image.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/array.h"

static bool find_frames_section(const struct image *image, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    bool found = false;
    size_t names;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_memory((char *)image->segments.base, image->segments.file_size);
    if (elf && elf_getshdrstrndx(elf, &names) == 0)
        while (!found && (section = elf_nextscn(elf, section)) &&
               gelf_getshdr(section, header)) {
            const char *name = elf_strptr(elf, names, header->sh_name);

            found = name && strcmp(name, ".eh_frame") == 0;
        }
    elf_end(elf);
    return found;
}

static int compare_rows(const void *a, const void *b)
{
    int32_t left = ((const struct index_row *)a)->function;
    int32_t right = ((const struct index_row *)b)->function;

    return (left > right) - (left < right);
}

/* Static programs are linked without .eh_frame_hdr. */
static void build_index(struct image *image)
{
    struct tables *tables = &image->tables;
    ARRAY(struct index_row) rows = {0};
    GElf_Shdr section;
    uint64_t next;

    if (!find_frames_section(image, &section))
        return;
    tables->frames = segments_find(&image->segments, section.sh_addr);
    tables->index_base = section.sh_addr;
    for (uint64_t at = section.sh_addr;
         at && at - section.sh_addr < section.sh_size; at = next) {
        struct index_row *row;
        struct entry entry;

        if (tables_read(tables, at, &entry, &next) && entry.end > entry.start &&
            (row = ARRAY_PUSH(&rows)))
            *row = (struct index_row){
                .function = (int32_t)(entry.start - tables->index_base),
                .entry = (int32_t)(at - tables->index_base)};
    }
    if (rows.items)
        qsort(rows.items, rows.count, sizeof(*rows.items), compare_rows);
    image->index = rows.items;
    tables->index = (const uint8_t *)rows.items;
    tables->index_count = rows.count;
}

static bool is_usable(const Elf64_Ehdr *header, size_t size)
{
    return size >= sizeof(*header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_ident[EI_CLASS] == ELFCLASS64 &&
           header->e_ident[EI_DATA] == ELFDATA2LSB &&
           header->e_phoff % _Alignof(Elf64_Phdr) == 0 &&
           header->e_shoff % _Alignof(Elf64_Shdr) == 0 &&
           header->e_phoff <= size &&
           header->e_phnum <= (size - header->e_phoff) / sizeof(Elf64_Phdr);
}

bool image_parse(struct image *image, const void *bytes, size_t size)
{
    const Elf64_Ehdr *header = bytes;
    struct span id;

    *image = (struct image){0};
    if (!is_usable(header, size))
        return false;
    image->entry = header->e_entry;
    image->segments = (struct segments){
        .headers = (const Elf64_Phdr *)((const char *)bytes + header->e_phoff),
        .count = header->e_phnum,
        .base = (uintptr_t)bytes,
        .file_size = size};
    id = segments_build_id(&image->segments);
    for (size_t i = 0; i < id.size && i < sizeof(image->build_id) / 2; i++)
        snprintf(image->build_id + 2 * i, 3, "%02x", id.bytes[i]);
    if (!tables_from_segments(&image->tables, &image->segments))
        build_index(image);
    return true;
}

/* Every process of a node has the same one, which ends with its sections. */
static bool open_vdso(struct image *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    return header &&
           image_parse(image, header,
                       header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

bool image_open(struct image *image, const char *path)
{
    struct stat file;
    void *bytes;
    int fd;

    *image = (struct image){0};
    if (strcmp(path, IMAGE_VDSO) == 0)
        return open_vdso(image);
    /* Devices can be mapped too, and opening one has effects. */
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) ||
        (fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return false;
    bytes = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return false;
    image->mapped = image_parse(image, bytes, file.st_size);
    if (!image->mapped)
        munmap(bytes, file.st_size);
    return image->mapped;
}

void image_clear(struct image *image)
{
    if (image->mapped)
        munmap((void *)image->segments.base, image->segments.file_size);
    free(image->index);
    *image = (struct image){0};
}

bool image_address(const struct image *image, uint64_t file_offset,
                   uint64_t *address)
{
    for (size_t i = 0; i < image->segments.count; i++) {
        const Elf64_Phdr *load = &image->segments.headers[i];

        if (load->p_type == PT_LOAD &&
            file_offset - load->p_offset < load->p_filesz) {
            *address = file_offset - load->p_offset + load->p_vaddr;
            return true;
        }
    }
    return false;
}
