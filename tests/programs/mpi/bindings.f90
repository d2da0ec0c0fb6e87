! bindings.f90 - one program for mpif.h, "use mpi" and mpi_f08. Needs -cpp.
program bindings
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
#if BINDING == 3
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status
  type(MPI_File) :: file
#define SOURCE status%MPI_SOURCE
#else
  integer :: requests(2), status(MPI_STATUS_SIZE), file
#define SOURCE status(MPI_SOURCE)
#endif
  integer :: rank, other, step, error, total(1), mine(1)
  integer, volatile :: theirs(1)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank
  mine = rank
  do step = 1, 10
    total = rank + step
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, &
                       MPI_COMM_WORLD, error)
    if (total(1) /= 1 + 2 * step) error stop 'MPI_IN_PLACE'
    call MPI_Irecv(theirs, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &
                   requests(1), error)
    call MPI_Isend(mine, 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, &
                   requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    if (theirs(1) /= other) error stop 'MPI_STATUSES_IGNORE'
  end do
  call MPI_Sendrecv(mine, 1, MPI_INTEGER, other, 1, total, 1, MPI_INTEGER, &
                    MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, status, error)
  if (SOURCE /= other) error stop 'status'
  call MPI_Sendrecv(mine, 1, MPI_INTEGER, other, 1, total, 1, MPI_INTEGER, &
                    MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_File_open(MPI_COMM_WORLD, 'bindings.data', &
                     MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, &
                     error)
  if (error /= MPI_SUCCESS) error stop 'a string'
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
