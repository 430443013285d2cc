package script

import (
	"regexp"

	"github.com/dop251/goja"
)

const (
	numberHint = "use toFixed, or formatNumber in a formula"
	dateHint   = "use toISOString, or formatDate in a formula, which takes a time zone"
)

// English sorts and changes case by Unicode's default rules, which are the ones that goja has.
var english = regexp.MustCompile(`^(?i)en(-[a-z]{2})?$`)

// refuseLocales replaces the methods in which goja would ignore a locale, a time zone or other options.
func (s *session) refuseLocales() {
	for _, class := range []string{"Number", "BigInt"} {
		s.hide(s.prototypeOf(class), "toLocaleString", s.refuseLocale("toLocaleString", numberHint))
	}
	for _, name := range []string{"toLocaleString", "toLocaleDateString", "toLocaleTimeString"} {
		s.hide(s.prototypeOf("Date"), name, s.refuseLocale(name, dateHint))
	}
	for name, localeAt := range map[string]int{"localeCompare": 1, "toLocaleLowerCase": 0, "toLocaleUpperCase": 0} {
		s.vet(s.prototypeOf("String"), name, func(call goja.FunctionCall) {
			locale, options := call.Argument(localeAt), call.Argument(localeAt+1)
			if (!goja.IsUndefined(locale) && !english.MatchString(locale.String())) || (name == "localeCompare" && !goja.IsUndefined(options)) {
				s.throw("a script has no locales, so %s follows Unicode's default rules; leave out the locale and the options", name)
			}
		})
	}
}

func (s *session) refuseLocale(method, hint string) func(goja.FunctionCall) goja.Value {
	return func(goja.FunctionCall) goja.Value {
		s.throw("a script has no locales, and so no %s; %s", method, hint)
		return nil
	}
}
