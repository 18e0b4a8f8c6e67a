module rtype-bench

go 1.24
