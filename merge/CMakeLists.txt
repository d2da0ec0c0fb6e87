# Dependencies run one way: report, merger, findings, analysis.
hpcprof_subdirectory(waits)
add_subdirectory(analysis)
add_subdirectory(analysis/findings)
hpcprof_subdirectory(analysis/diff)

if(NOT TARGET waits)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/no_waits.c "#include \"merge/waits/waits.h\"
struct waits *waits_create(uint32_t s) { static int w; (void)s; return (void *)&w; }
void waits_destroy(struct waits *w) { (void)w; }
int waits_add(struct waits *w, const struct rank *r) { return !w || !r; }
int waits_solve(struct waits *w, struct warnings *r) { return !w || !r; }
int waits_apply(const struct waits *w, struct rank *r) { return !w || !r; }
")
    add_library(waits STATIC ${CMAKE_CURRENT_BINARY_DIR}/no_waits.c)
endif()

find_package(Threads REQUIRED)
hpcprof_library(merger . findings waits Threads::Threads)
hpcprof_subdirectory(report)

if(TARGET report)
    add_executable(hpcprof-merge main.c)
    target_link_libraries(hpcprof-merge report merger options)
    hpcprof_part(hpcprof-merge)
endif()
