! Works in a module procedure with a large frame, and crashes if given a word.
module solver
contains
  subroutine relax(n, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: total
    real(8) :: field(n)
    integer :: i

    do i = 1, n
      field(i) = sin(total + i) ** 1.5d0
    end do
    total = total + count(field > 0.5d0)
  end subroutine

  subroutine go_wrong(nowhere)
    integer, pointer, volatile :: nowhere

    nowhere = 1
  end subroutine
end module

program crash
  use solver
  integer, pointer :: nowhere => null()
  real(8) :: total = 0
  real :: spent = 0

  if (command_argument_count() > 0) call go_wrong(nowhere)
  do while (spent < 0.5)
    call relax(200000, total)
    call cpu_time(spent)
  end do
  print *, total > 0
end program
