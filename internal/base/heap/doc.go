// Package heap is a typed binary heap whose items can follow their own position,
// without the boxing and the five methods a type that container/heap asks for.
package heap
