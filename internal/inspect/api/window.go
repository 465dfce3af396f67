package api

// Window picks some rows of a long list.
type Window struct {
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
}

// List is the rows in a window, and how many there are in all.
type List[Row any] struct {
	Window
	Total int   `json:"total"`
	Rows  []Row `json:"rows"`
}

// NewList returns an empty list.
func NewList[Row any](w Window) List[Row] { return List[Row]{Window: w, Rows: []Row{}} }

// Add counts the list's next row, and keeps it if it is in the window.
func (l *List[Row]) Add(row Row) {
	if l.Total >= l.Offset && len(l.Rows) < l.Limit {
		l.Rows = append(l.Rows, row)
	}
	l.Total++
}
