! Writes through a Fortran unit, NetCDF's classic format, and HDF5 beneath NetCDF-4.
program units
  use netcdf
  implicit none
  real(8) :: field(100000) = 1
  open (10, file='restart.bin', form='unformatted', access='stream')
  write (10) field ! the unit
  close (10)
  call save('classic.nc', nf90_clobber)
  call save('modern.nc', nf90_netcdf4)
contains
  subroutine save(path, mode)
    character(*), intent(in) :: path
    integer, intent(in) :: mode
    integer :: file, axis, variable, status
    status = nf90_create(path, mode, file)
    status = nf90_def_dim(file, 'x', size(field), axis)
    status = nf90_def_var(file, 'field', nf90_double, [axis], variable)
    status = nf90_enddef(file) ! fills
    status = nf90_put_var(file, variable, field) ! puts
    status = nf90_close(file)
  end subroutine
end program
