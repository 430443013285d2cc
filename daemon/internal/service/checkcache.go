package service

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// checkLife bounds how long a draft can miss a change to a file that a check reads. Saving checks everything anew.
const checkLife = 10 * time.Minute

// checkCache remembers which operations had nothing wrong. A draft is checked at every edit, and a check may start a process.
type checkCache struct {
	mu     sync.Mutex
	since  time.Time
	passed *sync.Map
}

// wrap returns the types with checks that are skipped for what has passed lately.
func (p *checkCache) wrap(types []sdk.NodeType) []sdk.NodeType {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) > checkLife {
		p.since, p.passed = time.Now(), new(sync.Map)
	}
	types, passed := slices.Clone(types), p.passed
	for i, typ := range types {
		types[i].New = func(settings []byte) (sdk.Node, error) {
			node, err := typ.New(settings)
			checker, checks := node.(sdk.Checker)
			if _, builtIn := node.(workflow.RowGiver); err != nil || !checks || builtIn {
				return node, err
			}
			return cachedNode{node, checker, typ.Spec.Type + string(settings), passed}, nil
		}
	}
	return types
}

// forget has every operation checked anew, since a file that a check reads has changed.
func (p *checkCache) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.since = time.Time{}
}

type cachedNode struct {
	sdk.Node
	checker   sdk.Checker
	operation string
	passed    *sync.Map
}

func (n cachedNode) Check(info sdk.Info) []sdk.Problem {
	withoutRun := info
	withoutRun.Run = sdk.Run{}
	key := sha256.Sum256(fmt.Append(nil, n.operation, withoutRun))
	if _, passed := n.passed.Load(key); passed {
		return nil
	}
	problems := n.checker.Check(info)
	if len(problems) == 0 {
		n.passed.Store(key, true)
	}
	return problems
}
