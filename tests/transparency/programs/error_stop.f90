program failing
  implicit none
  real(8), volatile :: residual
  residual = 1
  call diverge()
  if (residual > 1) error stop 3
contains
  subroutine diverge()
    integer :: step
    do step = 1, 30000000
      residual = residual + sqrt(real(step, 8))
    end do
  end subroutine
end program
