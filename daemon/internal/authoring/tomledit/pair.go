package tomledit

import "slices"

// pairing has, for each new member, the position of the old one that it is or replaces, or else -1.
type pairing struct {
	partners []int
	taken    []bool
}

func newPairing(members, oldMembers int) pairing {
	return pairing{slices.Repeat([]int{-1}, members), make([]bool, oldMembers)}
}

func (p pairing) offer(member, old int) {
	if p.partners[member] < 0 && old >= 0 && old < len(p.taken) && !p.taken[old] {
		p.partners[member], p.taken[old] = old, true
	}
}

// isInPlace reports whether nothing has been added, removed or moved.
func (p pairing) isInPlace() bool {
	return len(p.partners) == len(p.taken) && slices.IsSorted(p.partners) && !slices.Contains(p.partners, -1)
}

// pair goes by [Member.Was].
func pair(old *located, wanted Value) pairing {
	p := newPairing(len(wanted.Members), len(old.children))
	for i, member := range wanted.Members {
		p.offer(i, member.Was-1)
	}
	return p
}

// inPlaceOf works out, for a value that was given whole, which of its members stand for which of the old value's.
func (v Value) inPlaceOf(old Value) Value {
	if v.traced || v.Kind != old.Kind || len(old.Members) == 0 {
		return v
	}
	p := pairAlike(v, old)
	v.Members, v.traced = slices.Clone(v.Members), true
	for i, partner := range p.partners {
		if partner >= 0 {
			v.Members[i].Was, v.Members[i].Value = old.Members[partner].Was, v.Members[i].Value.inPlaceOf(old.Members[partner].Value)
		}
	}
	return v
}

// pairAlike goes by a table's keys or a list's values, first among those that have not moved, and then by place.
func pairAlike(v, old Value) pairing {
	p := newPairing(len(v.Members), len(old.Members))
	identities, positions := v.identities(), map[string][]int{}
	for i, identity := range old.identities() {
		if i < len(identities) && identities[i] == identity {
			p.offer(i, i)
		}
		positions[identity] = append(positions[identity], i)
	}
	for i, identity := range identities {
		for ; p.partners[i] < 0 && len(positions[identity]) > 0; positions[identity] = positions[identity][1:] {
			p.offer(i, positions[identity][0])
		}
	}
	sameLength, next := len(v.Members) == len(old.Members), 0
	for i := 0; i < len(v.Members) && (v.Kind == List || sameLength); i++ {
		p.offer(i, next)
		next = max(next, p.partners[i]+1)
	}
	for i := 0; i < len(v.Members) && v.Kind == List && sameLength; i++ {
		if p.partners[i] < 0 {
			p.offer(i, slices.Index(p.taken, false))
		}
	}
	return p
}

func (v Value) identities() []string {
	identities := make([]string, len(v.Members))
	for i, member := range v.Members {
		if identities[i] = member.Key; v.Kind == List {
			identities[i] = member.Value.String()
		}
	}
	return identities
}
