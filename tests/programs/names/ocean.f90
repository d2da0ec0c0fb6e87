! ocean.f90 - spends its time in a procedure of a module.
module ocean
    implicit none
    real(8), volatile :: total = 0
contains
    subroutine advect()
        integer :: i
        do i = 1, 100000
            total = total + i
        end do
    end subroutine
end module

program model
    use ocean
    implicit none
    real :: now
    now = 0
    do while (now < 0.2)
        call advect()
        call cpu_time(now)
    end do
end program
