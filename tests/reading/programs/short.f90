program short
    implicit none
    integer :: i
    real(8) :: total = 0
    do i = 1, 200000
        total = total + real(i, 8)**1.3d0 ! the power
    end do
    print *, total
end program
