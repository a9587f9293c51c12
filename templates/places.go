package templates

import (
	"github.com/retrygen/retrygen/internal/model"
)

// reach runs the statement that use makes for each value at the end of path,
// inside the nil checks and loops that lead there from value. If nonNil is set,
// it passes over nil values too.
func (e *method) reach(value string, path []model.Step, nonNil bool, use func(value string) string) string {
	var checks []string
	for i, step := range path {
		if step.Nilable {
			checks = append(checks, value+" != nil")
		}
		switch step.Field {
		case model.Pointee:
			value = "*" + value
		case "":
			if step.Nilable {
				value = "(*" + value + ")"
			}
			index := e.take("i", "j", "k")
			defer delete(e.scope, index)
			each := e.reach(value+"["+index+"]", path[i+1:], nonNil, use)
			return when(checks, block("for "+index+" := range "+value, each))
		default:
			value += "." + step.Field
		}
	}
	if nonNil {
		checks = append(checks, value+" != nil")
	}
	return when(checks, use(value))
}

// along selects the fields of path, with no checks.
func along(value string, path []model.Step) string {
	for _, step := range path {
		value += "." + step.Field
	}
	return value
}
