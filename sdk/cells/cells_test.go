package cells_test

import (
	"fmt"

	"github.com/weft/weft/sdk/cells"
)

func ExampleTyper() {
	for _, column := range [][]string{
		{"1", "", "2.5"}, {"007", "8"}, {"2026-03-25"}, {"1e-300", "0.12345678901234567891"}, {"2026-03-25 09:00:00", "2026-03-25T09:00:00Z"},
	} {
		var typer cells.Typer
		for _, text := range column {
			typer.Add(text)
		}
		last, _ := cells.Parse(column[len(column)-1], typer.Type())
		fmt.Println(typer.Type(), last)
	}
	// Output:
	// decimal 2.5
	// text 8
	// date 2026-03-25
	// text 0.12345678901234567891
	// text 2026-03-25T09:00:00Z
}

func ExampleNames() {
	fmt.Println(cells.Names([]string{"id", "", "id"}).Names())
	// Output: [id column_2 id_2]
}
