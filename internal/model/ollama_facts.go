package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/renderers"
	"github.com/ollama/ollama/template"
	ollamamodel "github.com/ollama/ollama/types/model"
	"golang.org/x/mod/semver"

	"github.com/pullwright/pullwright/internal/lazy"
)

// oneSlot lists the families that Ollama's scheduler gives one slot, whatever OLLAMA_NUM_PARALLEL says.
var oneSlot = []string{"mllama", "qwen3vl", "qwen3vlmoe", "qwen35", "qwen35moe", "qwen3next", "lfm2", "lfm2moe", "nemotron_h", "nemotron_h_moe", "nemotron_h_omni"}

// keepsSchemas is the first version that applies a schema to a thinking model that is told not to think.
const keepsSchemas = "0.31.2"

// Describe asks the server about a model.
func (o *Ollama) Describe(ctx context.Context, name string) (Facts, error) {
	if err := o.refuseCloud(name, ""); err != nil {
		return Facts{}, err
	}
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	shown, err := o.api.Show(limited, &api.ShowRequest{Model: name})
	if err != nil {
		return Facts{}, o.explain(ctx, err, name)
	}
	if err := o.refuseCloud(name, shown.RemoteHost); err != nil {
		return Facts{}, err
	}
	if len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, ollamamodel.CapabilityCompletion) {
		return Facts{}, fmt.Errorf("the model %s cannot write text: choose a chat model with --model", name)
	}
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	family := cmp.Or(shown.Details.Family, architecture)
	facts := Facts{Parameters: parameters(shown), MaxWindow: trainedWindow(shown, architecture), Levels: thinkingLevels(shown, family)}
	facts.NoBegin = cannotBegin(shown, len(facts.Levels) > 0)
	if version := o.knownVersion(); len(facts.Levels) > 0 && olderThan(version, keepsSchemas) {
		facts.Warnings = append(facts.Warnings, fmt.Sprintf("Ollama %s can ignore the JSON schema of a call to %s that does not think. "+
			"Replies are checked and asked for again, which takes longer: update Ollama to %s or later.", version, name, keepsSchemas))
	}
	if o.settings.Parallel > 1 && slices.Contains(oneSlot, family) {
		facts.Warnings = append(facts.Warnings, fmt.Sprintf("Ollama answers one call to %s at a time, whatever OLLAMA_NUM_PARALLEL says, "+
			"so parallel calls only wait and push each other out of its cache: set parallel to 1.", name))
	}
	return facts, nil
}

func (o *Ollama) refuseCloud(name, remoteHost string) error {
	cloud := remoteHost != "" || strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")
	if cloud && !o.settings.Ollama.AllowCloud {
		return fmt.Errorf("the model %s runs in the cloud, so your code would leave this machine: "+
			"choose a local model, or set ollama.allow_cloud in your own config", name)
	}
	return nil
}

// olderThan is false for an unknown version, and for a build from source, which calls itself 0.0.0.
func olderThan(version, than string) bool {
	return semver.IsValid("v"+version) && version != "0.0.0" && semver.Compare("v"+version, "v"+than) < 0
}

// parameters falls back on the rounded size, such as "9.7B" or "135M".
func parameters(shown *api.ShowResponse) int64 {
	if count, _ := shown.ModelInfo["general.parameter_count"].(float64); count > 0 {
		return int64(count)
	}
	count, _ := strconv.ParseFloat(strings.NewReplacer("M", "e6", "B", "e9", "T", "e12").Replace(shown.Details.ParameterSize), 64)
	return int64(count)
}

func trainedWindow(shown *api.ShowResponse, architecture string) int {
	for key, value := range shown.ModelInfo {
		ours := key == architecture+".context_length" || architecture == "" && strings.HasSuffix(key, ".context_length")
		if trained, ok := value.(float64); ok && ours && trained >= 1 {
			return int(trained)
		}
	}
	return 0
}

// levelOrder ranks the levels of thinking that models are known to name.
var levelOrder = []string{Off, "minimal", "low", On, "medium", "high", "xhigh", "max"}

func thinkingLevels(shown *api.ShowResponse, family string) (levels []string) {
	if shown.Thinking != nil {
		for _, value := range shown.Thinking.Values {
			if i := slices.IndexFunc(levelOrder, func(level string) bool { return thinkValue(level) == value }); i >= 0 {
				levels = append(levels, levelOrder[i])
			}
		}
		slices.SortFunc(levels, func(a, b string) int { return slices.Index(levelOrder, a) - slices.Index(levelOrder, b) })
	}
	switch {
	case slices.Equal(levels, []string{Off}):
		return nil
	case len(levels) > 0 || !slices.Contains(shown.Capabilities, ollamamodel.CapabilityThinking):
		return levels
	case family == "gptoss" || family == "gpt-oss": // older servers list no levels
		return []string{"low", "medium", "high"}
	default:
		return []string{Off, On}
	}
}

// thinkValue is a level as Ollama's API has it.
func thinkValue(level string) any {
	if level == Off || level == On {
		return level == On
	}
	return level
}

var rendererLine = lazy.MustCompile(`(?m)^RENDERER (\S+)`)

// cannotBegin tries the model's template with Ollama's own code, and says why no reply can be begun, if so. A reply
// can be begun if the prompt is then the usual one, followed by the beginning.
func cannotBegin(shown *api.ShowResponse, thinks bool) string {
	const beginning = "BEGINNING"
	chat := []api.Message{{Role: "system", Content: "System"}, {Role: "user", Content: "User"}, {Role: "assistant", Content: beginning}}
	renderer := shown.Renderer
	if line := rendererLine.FindStringSubmatch(shown.Modelfile); line != nil {
		renderer = line[1]
	}
	usual, begun := render(renderer, shown.Template, chat[:2]), render(renderer, shown.Template, chat)
	switch {
	case usual == "" && (thinks || renderer != ""):
		return "the model's template cannot be tried here, and most of its kind do not continue a reply"
	case usual == "": // llama.cpp applies the template, and continues a reply itself
		return ""
	case !strings.HasSuffix(begun, beginning):
		return "the model's template closes a reply that was begun"
	case begun != usual+beginning:
		return "the model's template leaves out part of the prompt before a reply that was begun"
	default:
		return ""
	}
}

// render returns a chat's prompt without its white space, or "" if the template is not one that this Ollama code knows.
func render(renderer, source string, chat []api.Message) string {
	var prompt strings.Builder
	if renderer != "" {
		rendered, _ := renderers.RenderWithRenderer(renderer, chat, nil, &api.ThinkValue{Value: false}) // "" on an error
		prompt.WriteString(rendered)
	} else if parsed, err := template.Parse(source); err != nil || !strings.Contains(source, "{{") || strings.Contains(source, "{%") ||
		parsed.Execute(&prompt, template.Values{Messages: chat, IsThinkSet: true}) != nil {
		return ""
	}
	return strings.Join(strings.Fields(prompt.String()), "")
}
