# Dependencies run one way: report, diff, merger, findings, analysis.
hpcprof_subdirectory(waits)
add_subdirectory(analysis)
hpcprof_subdirectory(analysis/findings)
hpcprof_subdirectory(analysis/diff)
hpcprof_subdirectory(report)
