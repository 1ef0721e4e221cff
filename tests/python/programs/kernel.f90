subroutine smooth(seconds) bind(c)
  implicit none
  real(8), value :: seconds
  real(8) :: start, now, total
  integer :: i
  call cpu_time(start)
  now = start
  total = 0
  do while (now - start < seconds)
    !$omp parallel do reduction(+:total)
    do i = 1, 200000
      total = total + sin(dble(i))
    end do
    call cpu_time(now)
  end do
  if (total == 0) print *, total
end subroutine
