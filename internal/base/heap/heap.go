package heap

// Heap keeps its least item first.
type Heap[T any] struct {
	items []T
	less  func(a, b T) bool
	moved func(item T, index int)
}

// New returns an empty heap. If moved is not nil, it is told each item's index,
// which [Heap.Fix] and [Heap.Remove] take.
func New[T any](less func(a, b T) bool, moved func(item T, index int)) Heap[T] {
	return Heap[T]{less: less, moved: moved}
}

// Len returns the number of items.
func (h *Heap[T]) Len() int { return len(h.items) }

// Min returns the least item, which is at index 0.
func (h *Heap[T]) Min() T { return h.items[0] }

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.items = append(h.items, item)
	h.Fix(len(h.items) - 1)
}

// Remove takes out and returns the item at index i.
func (h *Heap[T]) Remove(i int) T {
	var zero T
	item, last := h.items[i], len(h.items)-1
	h.items[i], h.items[last] = h.items[last], zero
	h.items = h.items[:last]
	if i < last {
		h.Fix(i)
	}
	return item
}

// Fix restores the order after the item at index i has changed.
func (h *Heap[T]) Fix(i int) {
	item := h.items[i]
	for parent := (i - 1) / 2; i > 0 && h.less(item, h.items[parent]); parent = (i - 1) / 2 {
		h.place(h.items[parent], i)
		i = parent
	}
	for child := 2*i + 1; child < len(h.items); child = 2*i + 1 {
		if child+1 < len(h.items) && h.less(h.items[child+1], h.items[child]) {
			child++
		}
		if !h.less(h.items[child], item) {
			break
		}
		h.place(h.items[child], i)
		i = child
	}
	h.place(item, i)
}

func (h *Heap[T]) place(item T, i int) {
	h.items[i] = item
	if h.moved != nil {
		h.moved(item, i)
	}
}
