// This program classifies an error with one method that nothing calls.
package main

import (
	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

type failure struct{}

func (failure) Error() string  { return "failure" }
func (failure) Code() string   { return "text of a method that is read" }
func (failure) Unused() string { return "text of a method that nothing calls" }

func main() { println(classify.IsTransient(failure{}), response.StatusOf(failure{})) }
