! Fills a large automatic array in each step. Usage: buffers afresh|kept
program buffers
  implicit none
  integer, parameter :: size = 5000000 ! Past the size up to which glibc keeps what is freed.
  real(8), allocatable :: kept(:)
  real(8) :: total = 0
  character(8) :: mode
  integer :: pass
  call get_command_argument(1, mode)
  allocate (kept(size))
  do pass = 1, 12
    if (mode == "kept") then
      call fill(kept, size)
    else
      call step(size - pass)
    end if
  end do
  print *, total
contains
  subroutine fill(values, n)
    integer :: n, i
    real(8) :: values(n)
    values(1) = 1
    do i = 2, n
      values(i) = 0.5d0*values(i - 1) + 1
    end do
    total = total + values(n)
  end subroutine

  subroutine step(n)
    integer :: n
    real(8) :: values(n) ! the allocation
    call fill(values, n)
  end subroutine
end program
