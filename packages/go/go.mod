module muster

go 1.27
