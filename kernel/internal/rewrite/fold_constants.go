package rewrite

// This file replaces each constant expression by the checker's value, already of its final type. The interpreter's own
// arithmetic on constants takes the wrong type, as in `x * (1 / 2)`.

import (
	"go/constant"
	"go/types"
	"reflect"
)

func (u *unit) constant(c constant.Value, t types.Type) value {
	v, fits := reflect.New(u.erased(t)).Elem(), true
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c))
	case v.Kind() == reflect.String:
		v.SetString(constant.StringVal(c))
	case v.CanInt():
		n, exact := constant.Int64Val(constant.ToInt(c))
		v.SetInt(n)
		fits = exact && v.Int() == n
	case v.CanUint():
		n, exact := constant.Uint64Val(constant.ToInt(c))
		v.SetUint(n)
		fits = exact && v.Uint() == n
	case v.Kind() == reflect.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		v.SetFloat(float64(x))
	case v.CanFloat():
		x, _ := constant.Float64Val(constant.ToFloat(c))
		v.SetFloat(x)
		fits = x*0 == 0
	default:
		re, _ := constant.Float64Val(constant.Real(c))
		im, _ := constant.Float64Val(constant.Imag(c))
		v.SetComplex(complex(re, im))
	}
	if !fits {
		refuse("the constant %s overflows %s", c, t)
	}
	return value{code: u.symbol(v.Interface()), typ: t, constant: true}
}

func (u *unit) number(n int, t types.Type) value { return u.constant(constant.MakeInt64(int64(n)), t) }

func (u *unit) text(s string) value { return u.constant(constant.MakeString(s), stringType) }
