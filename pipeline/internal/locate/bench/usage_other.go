//go:build !unix

package main

func usage() string { return "CPU time and memory are measured on Unix only" }
