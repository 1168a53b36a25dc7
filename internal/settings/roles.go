package settings

import (
	"cmp"
	"slices"
)

// Role is a job that a model does.
type Role string

// The roles.
const (
	RoleRefiner  Role = "refiner"
	RoleCritic   Role = "critic"
	RolePlanner  Role = "planner"
	RoleCoder    Role = "coder"
	RoleReviewer Role = "reviewer"
)

// Roles lists the roles in the order in which a run needs them.
var Roles = []Role{RoleRefiner, RoleCritic, RolePlanner, RoleCoder, RoleReviewer}

// For returns a role's usual temperature, and the key that sets it.
func (t Temperature) For(role Role) (value float64, key string) {
	switch role {
	case RoleCritic:
		return t.Critic, "temperature.critic"
	case RoleCoder:
		return t.Code, "temperature.code"
	default:
		return t.Data, "temperature.data"
	}
}

func (s Settings) byRole() map[Role]string {
	m := s.Models
	return map[Role]string{RoleRefiner: m.Refiner, RoleCritic: m.Critic, RolePlanner: m.Planner, RoleCoder: m.Coder, RoleReviewer: m.Reviewer}
}

// ModelFor returns the model that does a role.
func (s Settings) ModelFor(role Role) string {
	return cmp.Or(s.byRole()[role], s.Model)
}

// AllModels lists, once each, every model that a run may call.
func (s Settings) AllModels() []string {
	var names []string
	for _, role := range Roles {
		names = append(names, s.ModelFor(role))
	}
	if s.Models.Escalation != "" {
		names = append(names, s.Models.Escalation)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
