%module halves
%{
double half(double value);
%}
double half(double value);
