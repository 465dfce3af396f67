package ledger

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
)

// JoinTrapNames returns targets with each trap's name as one, if its space has parted it.
func (w *View) JoinTrapNames(typed []string) (targets []string) {
	if len(typed) < 2 {
		return typed
	}
	isTrap := map[string]bool{}
	for t := range w.guard.Traps() {
		isTrap[t.Name] = true
	}
	isName := func(site, word string) bool {
		_, err := scope.ParseTarget(word)
		isOnlyAPattern := err != nil && pattern.IsName(word)
		unquoted := strings.Trim(trap.Name(strings.ToLower(site), word), "\"'`“”") // so that the complaint is about the whole name
		return isTrap[unquoted] || isOnlyAPattern
	}
	for _, word := range typed {
		last := len(targets) - 1
		if last >= 0 && isName(targets[last], word) {
			targets[last] = trap.Name(targets[last], word)
		} else {
			targets = append(targets, word)
		}
	}
	return targets
}

// checkAllowed refuses what names no trap and covers no host of the crawl, as a slip of the hand would.
func (w *View) checkAllowed(typed string) (string, error) {
	target, err := trap.ParseAllowed(typed)
	if err == nil && w.isAllowable(target) {
		return target, nil
	}
	var names []string
	for t := range w.guard.Traps() {
		names = append(names, t.Name)
	}
	if !strings.Contains(strings.TrimSpace(typed), " ") {
		names = slices.AppendSeq(names, w.queue.AllHosts())
	}
	problem := fmt.Sprintf("%.200q matches no trap and no host of this crawl", typed)
	if err != nil {
		problem = err.Error()
	}
	return "", errors.New(problem + nearest(typed, names))
}

func (w *View) isAllowable(target string) bool {
	site, name, isTrapName := strings.Cut(target, " ")
	if w.rules.Cluster != nil { // where another worker may know it
		return true
	}
	if isTrapName && name == pattern.WholeSite { // whose budget need not have run out yet
		target, isTrapName = site, false
	}
	if isTrapName {
		for t := range w.guard.Traps() {
			if t.Name == target {
				return true
			}
		}
		return false
	}
	var targets scope.Targets
	w.log.Fail(targets.Add(target))
	for t := range w.guard.Traps() {
		if targets.Covers(t.Samples[0], netip.Addr{}) {
			return true
		}
	}
	for host := range w.queue.AllHosts() {
		if targets.MayMatch(host, netip.Addr{}) {
			return true
		}
	}
	return false
}

// checkUndone returns the spelling of a target that must be among those in force.
func checkUndone(typed string, inForce []string, done string) (string, error) {
	target, err := trap.ParseAllowed(typed)
	if err == nil && !slices.Contains(inForce, target) {
		err = fmt.Errorf("%s has not been %s by a command; what the config says is changed there%s", target, done, nearest(typed, inForce))
	}
	return target, err
}

// nearest returns the words that suggest one of names, if there are any.
func nearest(typed string, names []string) string {
	const mostCompared = 200 // bytes
	var (
		best  string
		least = math.MaxInt
	)
	typed = typed[:min(len(typed), mostCompared)]
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(typed, name[:min(len(name), mostCompared)]); distance < least {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; the nearest is: " + best
}
