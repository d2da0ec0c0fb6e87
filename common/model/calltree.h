/* calltree.h - the names and call paths that a profile's ranks refer to.
 *
 * Everything is interned, so equal things have equal indices: this is what
 * aligns ranks whose addresses differ. Index 0 of each table means "none";
 * path 0 is the root. A path's parent always has a smaller index.
 */
#ifndef HPCPROF_CALLTREE_H
#define HPCPROF_CALLTREE_H

#include "common/base/error.h"
#include "common/codec/schema.h"

/* The outermost frame of a stack that could not be unwound to its end. */
#define FUNCTION_TRUNCATED "[truncated]"

#define CALLTREE_MAX_DEPTH 8192

struct module {
    char *path;     /* or a kernel name, such as "[vdso]" */
    char *build_id; /* hexadecimal; may be NULL */
};

struct function {
    char *name; /* NULL until the node's leader has named it */
    uint32_t module;
};

struct source_file {
    char *path;
};

struct frame {
    uint32_t function;
    uint32_t file;
    uint32_t line;
    bool inlined; /* into the frame above it */
    /* Only while the function has no name: an address in the module's ELF
     * file, inside the sampled instruction or the call instruction.
     */
    uint64_t address;
};

struct path {
    uint32_t parent;
    uint32_t frame;
};

struct calltree {
    ARRAY(struct module) modules;
    ARRAY(struct function) functions;
    ARRAY(struct source_file) files;
    ARRAY(struct frame) frames;
    ARRAY(struct path) paths;
    struct calltree_index *index; /* built by the first addition */
    bool failed; /* memory ran out in an addition, which returned 0 */
};

extern const struct schema calltree_schema;

/* Make an empty tree. Whatever the outcome, calltree_clear releases it. */
int calltree_init(struct calltree *tree);
void calltree_clear(struct calltree *tree);

/* Check a decoded tree's indices and depth, so that walking it is safe. */
int calltree_validate(const struct calltree *tree, struct error *err);

/* Find or add. Strings are copied. */
uint32_t calltree_module(struct calltree *tree, const char *path,
                         const char *build_id);
uint32_t calltree_function(struct calltree *tree, uint32_t module,
                           const char *name);
uint32_t calltree_file(struct calltree *tree, const char *path);
uint32_t calltree_frame(struct calltree *tree, struct frame frame);
uint32_t calltree_path(struct calltree *tree, uint32_t parent, uint32_t frame);

/* The path below 'parent' for an address that has no name yet. */
uint32_t calltree_call_address(struct calltree *tree, uint32_t parent,
                               uint32_t module, uint64_t address);

/* The path below 'parent' for a function without a source position. */
uint32_t calltree_call_name(struct calltree *tree, uint32_t parent,
                            uint32_t module, const char *name);

/* Add all of 'from'. Returns, to be freed, the index in 'tree' of each of
 * from's paths; NULL if memory ran out.
 */
uint32_t *calltree_absorb(struct calltree *tree, const struct calltree *from);

/* The innermost frame of a path, and its function. */
static inline const struct frame *path_frame(const struct calltree *tree,
                                             uint32_t path)
{
    return &tree->frames.items[tree->paths.items[path].frame];
}

static inline const struct function *path_function(const struct calltree *tree,
                                                   uint32_t path)
{
    return &tree->functions.items[path_frame(tree, path)->function];
}

#endif
