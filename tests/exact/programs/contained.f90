! Passing a contained procedure makes gfortran put a trampoline on the stack.
program contained
    implicit none
    integer :: depth
    do depth = 1, 5
        call outer(depth)
    end do
end program

recursive subroutine outer(depth)
    implicit none
    integer, intent(in) :: depth
    integer, external :: apply
    if (depth > 1) call outer(depth - 1)
    print *, apply(scaled)
contains
    integer function scaled(value)
        integer, intent(in) :: value
        scaled = value * depth
    end function
end subroutine

integer function apply(f)
    implicit none
    integer, external :: f
    apply = f(7)
end function
