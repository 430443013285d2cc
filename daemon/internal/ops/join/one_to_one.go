package join

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft/weft/internal/inorder"
)

// matchOnce returns the right row of each left row, or -1, as taking the pairs in their order would. It lists no pairs:
// two rows that are each other's best match would be taken before any other pair of either, and going from a row to its
// best match, and on to that one's, soon leads to such a two. So a row is searched for only a few times on average.
func (p *pairJoin) matchOnce(rows [2]keyed) ([]int32, error) {
	var searches [2]*search // by the side that asks
	var best [2]choices
	for side := range rows {
		f, err := p.newFinder(1-side, rows[1-side])
		if err != nil {
			return nil, err
		}
		if searches[side], err = f.search(rows[side]); err != nil {
			return nil, err
		}
		if best[side], err = searches[side].chooseOnEveryCore(); err != nil {
			return nil, err
		}
	}
	taken := [2][]bool{make([]bool, rows[0].rows.Len()), make([]bool, rows[1].rows.Len())}
	searches[0].taken, searches[1].taken = taken[1], taken[0]
	var chain []int32 // a left row, a right one, and so on
	for first := range taken[0] {
		for chain = append(chain, int32(first)); len(chain) > 0; {
			last := len(chain) - 1
			side, row := last%2, chain[last]
			switch match := best[side].rows[row]; {
			case match < 0 || taken[side][row]:
				chain = chain[:last]
				taken[side][row] = true
			case taken[1-side][match]:
				best[side].rows[row] = -1
				if err := searches[side].choose(chain[last:], best[side]); err != nil {
					return nil, err
				}
			case last > 0 && match == chain[last-1]:
				taken[side][row], taken[1-side][match], chain = true, true, chain[:last-1]
			case last > len(taken[0])+len(taken[1]):
				return nil, errors.New("the pairs of this join have no consistent order")
			default:
				chain = append(chain, match)
			}
		}
	}
	return best[0].rows, nil
}

func (s *search) chooseOnEveryCore() (choices, error) {
	const askersAtOnce = 1024
	best := s.newChoices()
	pieces := slices.Collect(slices.Chunk(countTo(len(s.keys)), askersAtOnce))
	failures := make([]error, len(pieces))
	inorder.Each(len(pieces), func(i int) { failures[i] = s.fork().choose(pieces[i], best) })
	return best, cmp.Or(failures...)
}
