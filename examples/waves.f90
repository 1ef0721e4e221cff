! Two loops over large arrays. One runs in the wrong order, and the other waits for memory.
! The argument is the number of steps.
module waves
    implicit none
    integer, parameter :: dp = kind(1.0d0), n = 2000
    real(dp) :: height(n, n), speed(n, n), depth(n, n)
contains
    subroutine accelerate()
        integer :: i, j
        do i = 1, n
            do j = 1, n
                speed(i, j) = speed(i, j) - 0.01_dp*height(i, j)
            end do
        end do
    end subroutine

    subroutine move()
        integer :: i, j
        do j = 1, n
            do i = 1, n
                height(i, j) = height(i, j) + 0.01_dp*speed(i, j)*depth(i, j)
            end do
        end do
    end subroutine
end module

program tank
    use waves
    implicit none
    integer :: step, steps = 20
    character(10) :: argument

    call get_command_argument(1, argument)
    if (argument /= '') read (argument, *) steps
    height = 1
    speed = 0
    depth = 2
    do step = 1, steps
        call accelerate()
        call move()
    end do
    print '(a, f8.4)', 'height', height(1, 1)
end program
