package forge

import "errors"

// maxValues is a hundred times what an event that is read holds. Decoded, a value can take 100 times its size.
const maxValues = 50_000

// CheckPayload refuses JSON that would take much more memory when it is decoded than it does now.
func CheckPayload(data []byte) error {
	values, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '{'):
			if values++; values > maxValues {
				return errors.New("its payload is over the limit of 50,000 values")
			}
		}
	}
	return nil
}
