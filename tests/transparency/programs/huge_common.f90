program huge_common
  implicit none
  real(8) :: field(400000000)
  common /state/ field
  field(1) = 1
  field(size(field)) = 2
  call accumulate(field(2))
  print '(f4.1)', field(1) + field(size(field))
end program

subroutine accumulate(total)
  implicit none
  real(8) :: total
  integer :: step
  do step = 1, 30000000
    total = total + sqrt(real(step, 8))
  end do
end subroutine
